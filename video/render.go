package video

import (
	"math"

	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/libav"
)

// renderer turns the pictures of one clip into frames. The zero value is ready.
type renderer struct {
	libav.Converter
	exposure
}

// render sets all of a frame but its time and its break.
func (r *renderer) render(p libav.Frame, into *picture.Frame) error {
	if err := picture.CheckSize(p.Width, p.Height); err != nil {
		return err
	}
	into.Reset(p.Width, p.Height)
	into.Orientation, into.PixelAspect = orientation(p.Matrix), p.PixelAspect
	depth := p.Depth()
	switch {
	case depth.Bits <= 8:
		return r.Convert(p, into.Pix)
	case depth.RGB:
		p.Samples(r.buffer(3 * p.Width * p.Height))
		r.expose(into, 3)
		return nil
	case !depth.Chroma:
		p.Samples(r.buffer(p.Width * p.Height))
		r.expose(into, 1)
		return nil
	}
	p.Samples(r.buffer(p.Width * p.Height))
	// Video of 10 or 12 bits is made for a screen, so its black and white are known.
	if level := float32(int(1) << (depth.Bits - 8)); depth.Bits > 12 {
		r.adjust()
	} else if depth.FullRange {
		r.window = window{0, 256*level - 1}
	} else {
		r.window = window{16 * level, 219 * level}
	}
	r.scaleLuma(into)
	return r.Convert(p, into.Pix)
}

// orientation rounds a display matrix to the nearest of the eight orientations.
func orientation(matrix [4]float64) (o picture.Orientation) {
	across, down := matrix[0], matrix[3]
	if math.Abs(matrix[1]) > math.Abs(matrix[0]) {
		o, across, down = picture.Transpose, matrix[2], matrix[1]
	}
	if across < 0 {
		o |= picture.FlipX
	}
	if down < 0 {
		o |= picture.FlipY
	}
	return o
}
