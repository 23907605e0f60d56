package picture

import (
	"encoding/binary"
	"image"
	"image/draw"
	"unsafe"
)

// SetImage resets f to hold a copy of img.
func (f *Frame) SetImage(img image.Image) {
	bounds := img.Bounds()
	rgba, ok := img.(*image.RGBA)
	if !ok {
		rgba = image.NewRGBA(bounds)
		draw.Draw(rgba, bounds, img, bounds.Min, draw.Src)
	}
	f.Reset(bounds.Dx(), bounds.Dy())
	for y := range f.Height {
		src, dst := rgba.Pix[y*rgba.Stride:], f.Pix[3*y*f.Width:]
		for x := range f.Width {
			dst[3*x], dst[3*x+1], dst[3*x+2] = src[4*x+2], src[4*x+1], src[4*x]
		}
	}
}

// Upright fills dst, whatever its size, with the picture as a player shows it.
// It takes the nearest pixel, so it is exact when dst has the frame's Size and
// the pixels are square.
func (f *Frame) Upright(dst *image.RGBA) {
	origin, right, down := f.Orientation.Steps(f.Width, f.Height, f.Width)
	across, tall := f.Width, f.Height
	if f.Orientation&Transpose != 0 {
		across, tall = tall, across
	}
	width, height := dst.Rect.Dx(), dst.Rect.Dy()
	columns := make([]int, width)
	for x := range columns {
		columns[x] = 3 * right * ((2*x + 1) * across / (2 * width))
	}
	for y := range height {
		start := 3 * (origin + down*((2*y+1)*tall/(2*height)))
		copyRow(dst.Pix[y*dst.Stride:][:4*width], f.Pix, start, columns)
	}
}

// copyRow turns the pixels at start plus each of columns, which rise or fall, into RGBA.
func copyRow(dst, bgr []byte, start int, columns []int) {
	if len(columns) == 0 {
		return
	}
	first, last := start+columns[0], start+columns[len(columns)-1]
	if min(first, last) < 0 || max(first, last)+4 > len(bgr) || len(dst) < 4*len(columns) {
		for x, column := range columns {
			src, out := bgr[start+column:][:3], dst[4*x:][:4]
			out[0], out[1], out[2], out[3] = src[2], src[1], src[0], 0xff
		}
		return
	}
	// Each pixel has a byte after it, so four can be read at once, backwards. Checking the
	// bounds again for each would take more than half of the time.
	from, to := unsafe.Pointer(&bgr[start]), unsafe.Pointer(&dst[0])
	for x, column := range columns {
		pixel := binary.BigEndian.Uint32((*[4]byte)(unsafe.Add(from, column))[:])
		binary.LittleEndian.PutUint32((*[4]byte)(unsafe.Add(to, 4*x))[:], pixel>>8|0xff<<24)
	}
}
