package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // to recognise them
	_ "image/png"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strings"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/kinesix/kinesix/filters/patch"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/file/patherr"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video"
)

// pictureFlags say how files become linear intensities.
type pictureFlags struct {
	Transfer patch.Transfer `enum:"auto,srgb,linear" default:"auto" help:"How a file's values relate to light: srgb, linear, or auto for linear if it has 16 bits."`
}

// pictures yields a file's picture, or a frame of a video for each interval of seconds.
func (f pictureFlags) pictures(ctx context.Context, path string, interval float64) iter.Seq2[*patch.Image, error] {
	return func(yield func(*patch.Image, error) bool) {
		still, frames, err := f.open(ctx, path)
		if frames == nil {
			yield(still, patherr.Cause(err))
			return
		}
		defer frames.Close()
		var frame picture.Frame
		for due := 0.0; ; {
			if err := frames.Read(ctx, &frame); err != nil {
				if !errors.Is(err, io.EOF) {
					yield(nil, err)
				}
				return
			}
			if frame.Time < due || frame.Break == picture.Damaged {
				continue
			}
			due = math.Max(due+interval, frame.Time)
			width, height := frame.Size()
			upright := image.NewRGBA(image.Rect(0, 0, width, height))
			frame.Upright(upright)
			if !yield(patch.FromImage(upright, f.Transfer), nil) {
				return
			}
		}
	}
}

// open decodes the formats that may have 16 bits, and leaves the rest to package
// video, which also knows which way up a JPEG goes.
func (f pictureFlags) open(ctx context.Context, path string) (*patch.Image, *video.Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if isVanHateren(path) {
		still, err := patch.ReadVanHateren(file)
		return still, nil, err
	}
	config, format, err := image.DecodeConfig(file)
	switch {
	case errors.Is(err, image.ErrFormat):
		frames, err := video.Open(ctx, path)
		return nil, frames, err
	case format != "png" && format != "tiff":
		frames, err := video.OpenSequence([]string{path}, 1)
		return nil, frames, err
	case err != nil:
		return nil, nil, err
	}
	if err := picture.CheckSize(config.Width, config.Height); err != nil {
		return nil, nil, err
	}
	decoded, _, err := image.Decode(io.NewSectionReader(file, 0, math.MaxInt64))
	if err != nil {
		return nil, nil, err
	}
	return patch.FromImage(decoded, f.Transfer), nil, nil
}

func isVanHateren(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".iml" || extension == ".imc"
}

// firstPicture returns a file's picture, or a video's first frame.
func (f pictureFlags) firstPicture(ctx context.Context, path string) (*patch.Image, error) {
	for m, err := range f.pictures(ctx, path, 0) {
		return m, err
	}
	return nil, errors.New("it has no frames")
}

// viewFlags choose the picture to filter.
type viewFlags struct {
	Pictures pictureFlags `embed:""`
	Crop     []int        `placeholder:"X,Y,W,H" help:"Use only this part of the picture."`
}

func (f viewFlags) read(ctx context.Context, path string, size int) (*patch.Image, error) {
	m, err := f.Pictures.firstPicture(ctx, path)
	if err == nil && f.Crop != nil {
		if len(f.Crop) != 4 {
			return nil, cli.Usagef("--crop takes four numbers: X,Y,W,H")
		}
		m, err = m.Crop(f.Crop[0], f.Crop[1], f.Crop[2], f.Crop[3])
		err = cli.Usage(err)
	}
	if err == nil {
		err = m.Check(size)
	}
	if err != nil {
		return nil, fmt.Errorf("%q: %w", path, err)
	}
	return m, nil
}
