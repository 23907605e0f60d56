package shape

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/gif"  // for image.Decode
	_ "image/jpeg" // for image.Decode
	"image/png"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	_ "golang.org/x/image/bmp"  // for image.Decode
	_ "golang.org/x/image/tiff" // for image.Decode

	"github.com/kinesix/kinesix/internal/file/patherr"
)

// MaxImageSide is the most pixels on either side of an image.
const MaxImageSide = 8192

const dataPrefix = "data:image/png;base64,"

var namesFile = regexp.MustCompile(`\.[A-Za-z]{3,4}$`)

// Image is the white part of a picture that is stretched over the whole frame. A pixel
// is white if, laid over black, it is lighter than middle grey.
type Image struct {
	source string // a path that Load has yet to read
	png    string // of two colours
	blank  bool
}

// NewImage returns the white part of a picture.
func NewImage(picture image.Image) Image {
	grey := image.NewGray(image.Rectangle{Max: picture.Bounds().Size()})
	draw.Draw(grey, grey.Rect, picture, picture.Bounds().Min, draw.Src)
	for i := range grey.Pix {
		grey.Pix[i] /= 128
	}
	var file strings.Builder
	// Only a picture without pixels fails, and that is blank.
	_ = png.Encode(&file, &image.Paletted{Pix: grey.Pix, Stride: grey.Stride, Rect: grey.Rect, Palette: color.Palette{color.Black, color.White}})
	return Image{png: file.String(), blank: !slices.Contains(grey.Pix, 1)}
}

// IsZero reports whether there is no image.
func (m Image) IsZero() bool { return m == Image{} }

// MarshalText gives the pixels as a data: URL.
func (m Image) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode([]byte(dataPrefix), []byte(m.png)), m.validate()
}

// UnmarshalText takes such a URL, or else a path for Load to read.
func (m *Image) UnmarshalText(text []byte) (err error) {
	if data, ok := bytes.CutPrefix(text, []byte(dataPrefix)); ok {
		*m, err = decode(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(data)))
	} else {
		*m = Image{source: strings.TrimSpace(string(text))}
	}
	return err
}

// Load reads the file that the image names, if it names one. A relative path starts
// from the folder. The error is worded to follow the shape's name.
func (m *Image) Load(folder string) error {
	path := m.source
	if path == "" {
		return nil
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		*m, err = decode(file)
	}
	if err != nil {
		return fmt.Errorf("has the image %s: %w", path, patherr.Cause(err))
	}
	return nil
}

func decode(file io.Reader) (Image, error) {
	var header bytes.Buffer
	size, _, err := image.DecodeConfig(io.TeeReader(file, &header))
	switch {
	case errors.Is(err, image.ErrFormat):
		return Image{}, errors.New("not a PNG, JPEG, GIF, BMP or TIFF file")
	case err != nil:
		return Image{}, err
	case max(size.Width, size.Height) > MaxImageSide:
		return Image{}, fmt.Errorf("%dx%d pixels, where a side may have %d", size.Width, size.Height, MaxImageSide)
	}
	picture, _, err := image.Decode(io.MultiReader(&header, file))
	if err != nil {
		return Image{}, err
	}
	return NewImage(picture), nil
}

func (m Image) validate() error {
	switch {
	case m.source != "":
		return fmt.Errorf("names the image %s, which is read only when a file names it", m.source)
	case m.blank:
		return errors.New("is empty: its image has no white in it")
	}
	return nil
}

// boxes gives each run of white pixels in each row.
func (m Image) boxes(yield func(box) bool) {
	decoded, _ := png.Decode(strings.NewReader(m.png))
	picture, ok := decoded.(*image.Paletted)
	if !ok {
		return
	}
	width, height := float64(picture.Rect.Dx()), float64(picture.Rect.Dy())
	for y := range picture.Rect.Dy() {
		row, start := picture.Pix[y*picture.Stride:][:picture.Rect.Dx()], 0
		for x := 1; x <= len(row); x++ {
			if x < len(row) && row[x] == row[start] {
				continue
			}
			if row[start] == 1 && !yield(box{float64(start) / width, float64(y) / height, float64(x) / width, float64(y+1) / height}) {
				return
			}
			start = x
		}
	}
}
