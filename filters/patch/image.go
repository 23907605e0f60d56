package patch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"slices"
	"sync"
)

// Image is a grey picture whose values are proportional to light.
type Image struct {
	Pix           []uint16
	Width, Height int
}

// ReadVanHateren reads an .iml or .imc file: 1536x1024 big-endian values with no header.
func ReadVanHateren(r io.Reader) (*Image, error) {
	const width, height = 1536, 1024
	data, err := io.ReadAll(io.LimitReader(r, 2*width*height+1))
	if err != nil {
		return nil, err
	}
	if len(data) != 2*width*height {
		return nil, fmt.Errorf("not a van Hateren image, which has exactly %d bytes", 2*width*height)
	}
	m := &Image{make([]uint16, width*height), width, height}
	_, err = binary.Decode(data, binary.BigEndian, m.Pix)
	return m, err
}

// Transfer says how a file's values relate to light.
type Transfer string

// The transfer curves.
const (
	// ByDepth takes 16-bit pictures for linear and all others for sRGB.
	ByDepth Transfer = "auto"
	SRGB    Transfer = "srgb"
	Linear  Transfer = "linear"
)

var fromSRGB = sync.OnceValue(func() *[1 << 16]uint16 {
	var table [1 << 16]uint16
	for i := range table {
		v := float64(i) / math.MaxUint16
		light := v / 12.92
		if v > 0.04045 {
			light = math.Pow((v+0.055)/1.055, 2.4)
		}
		table[i] = uint16(math.Round(light * math.MaxUint16))
	}
	return &table
})

// FromImage returns the luminance of a picture. What is transparent counts as black.
func FromImage(src image.Image, transfer Transfer) *Image {
	bounds, model := src.Bounds(), src.ColorModel()
	deep := model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model
	light := func(v uint32) uint32 { return v }
	if transfer == SRGB || transfer != Linear && !deep {
		table := fromSRGB()
		light = func(v uint32) uint32 { return uint32(table[uint16(v)]) }
	}
	at := func(x, y int) (r, g, b, a uint32) { return src.At(x, y).RGBA() }
	if direct, ok := src.(image.RGBA64Image); ok { // allocates nothing for each pixel
		at = func(x, y int) (r, g, b, a uint32) { return direct.RGBA64At(x, y).RGBA() }
	}
	m := &Image{make([]uint16, 0, bounds.Dx()*bounds.Dy()), bounds.Dx(), bounds.Dy()}
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			r, g, b, _ := at(x, y)
			m.Pix = append(m.Pix, uint16((2126*light(r)+7152*light(g)+722*light(b)+5000)/10000)) // ITU-R BT.709
		}
	}
	return m
}

// Check says why the picture has no use for patches of the given size, if it has none.
func (m *Image) Check(size int) error {
	if min(m.Width, m.Height) < size {
		return fmt.Errorf("the picture is %dx%d, too small for %dx%d patches", m.Width, m.Height, size, size)
	}
	if !slices.ContainsFunc(m.Pix, func(v uint16) bool { return v != m.Pix[0] }) {
		return errors.New("the picture is blank")
	}
	return nil
}

// Blurred returns the picture after the paper's check on robustness: a 3x3 Gaussian
// with σ = 0.5, the default of MATLAB's fspecial. The edge pixels are repeated.
func (m *Image) Blurred() *Image {
	side := math.Exp(-2) / (1 + 2*math.Exp(-2))
	blur := func(before, here, after float64) float64 { return here + side*(before+after-2*here) }
	out, row := &Image{make([]uint16, 0, len(m.Pix)), m.Width, m.Height}, make([]float64, m.Width)
	for y := range m.Height {
		above, here, below := m.row(max(y-1, 0)), m.row(y), m.row(min(y+1, m.Height-1))
		for x := range row {
			row[x] = blur(float64(above[x]), float64(here[x]), float64(below[x]))
		}
		for x := range row {
			out.Pix = append(out.Pix, uint16(blur(row[max(x-1, 0)], row[x], row[min(x+1, m.Width-1)])+0.5))
		}
	}
	return out
}

// Crop returns a copy of the part whose top left corner is (x, y).
func (m *Image) Crop(x, y, width, height int) (*Image, error) {
	if min(x, y) < 0 || min(width, height) < 1 || width > m.Width-x || height > m.Height-y {
		return nil, fmt.Errorf("%dx%d pixels at (%d, %d) are not within the picture's %dx%d", width, height, x, y, m.Width, m.Height)
	}
	part := &Image{make([]uint16, 0, width*height), width, height}
	for i := range height {
		part.Pix = append(part.Pix, m.row(y + i)[x:][:width]...)
	}
	return part, nil
}

// Values returns the pixels as float32.
func (m *Image) Values() []float32 {
	values := make([]float32, len(m.Pix))
	for i, v := range m.Pix {
		values[i] = float32(v)
	}
	return values
}

func (m *Image) row(y int) []uint16 { return m.Pix[y*m.Width:][:m.Width] }
