package libav

/*
#cgo CFLAGS: -O3
#cgo noescape kx_convert
#cgo nocallback kx_convert
#include "shim.h"
*/
import "C"

import (
	"errors"
	"slices"
)

// Converter turns pictures into blue, green and red. The zero value is ready.
type Converter struct {
	scaler *C.struct_SwsContext
	layout layout // that the scaler is for
	padded []byte
}

type layout struct{ width, height, format, matrix, colourRange C.int }

// swscale's vector code writes whole blocks of this many pixels, past a row's end.
const block = 32

// Convert fills bgr, whose rows are unpadded.
func (c *Converter) Convert(p Frame, bgr []byte) error {
	row := 3 * p.Width
	if p.Width%block == 0 {
		return c.convert(p, bgr, row)
	}
	stride := 3 * block * (p.Width/block + 1)
	c.padded = slices.Grow(c.padded[:0], stride*p.Height)[:stride*p.Height]
	if err := c.convert(p, c.padded, stride); err != nil {
		return err
	}
	for y := range p.Height {
		copy(bgr[y*row:][:row], c.padded[y*stride:])
	}
	return nil
}

func (c *Converter) convert(p Frame, bgr []byte, stride int) error {
	f, pixels := p.frame, (*C.uint8_t)(&bgr[0])
	if l := (layout{f.width, f.height, f.format, C.int(f.colorspace), C.int(f.color_range)}); l != c.layout {
		c.Close()
		c.layout = l
		p.log.During(c.prepare)
	}
	if c.scaler == nil || p.log.call(func() C.int { return C.kx_convert(c.scaler, f, pixels, C.int(stride)) }) < 0 {
		return errors.New("FFmpeg cannot convert its pixel format")
	}
	return nil
}

// prepare uses OpenCV's settings, so that both routes give the same bytes.
func (c *Converter) prepare() {
	l := c.layout
	c.scaler = C.sws_getContext(l.width, l.height, int32(l.format), l.width, l.height, C.AV_PIX_FMT_BGR24, C.SWS_BICUBIC, nil, nil, nil)
	if c.scaler != nil {
		C.kx_set_colours(c.scaler, l.matrix, l.colourRange)
	}
}

// Close releases the converter.
func (c *Converter) Close() {
	C.sws_freeContext(c.scaler)
	c.scaler, c.layout = nil, layout{}
}

// Depth describes the samples of a frame.
type Depth struct {
	// Bits is 8 for any format whose samples cannot be had, such as a Bayer mosaic.
	Bits int
	// RGB frames have three samples for a pixel. Others have one, the luma.
	RGB, Chroma, FullRange bool
}

// Depth describes the frame's samples.
func (f Frame) Depth() Depth {
	format := C.av_pix_fmt_desc_get(int32(f.frame.format))
	bits, rgb := int(format.comp[0].depth), format.flags&C.AV_PIX_FMT_FLAG_RGB != 0
	if format.flags&C.AV_PIX_FMT_FLAG_BAYER != 0 || format.flags&C.AV_PIX_FMT_FLAG_FLOAT != 0 && bits != 32 {
		bits = 8
	}
	return Depth{Bits: bits, RGB: rgb, Chroma: !rgb && format.nb_components > 2, FullRange: f.frame.color_range == C.AVCOL_RANGE_JPEG}
}

// Samples fills dst with each pixel's luma, or its red, green and blue, as they are stored.
func (f Frame) Samples(dst []float32) {
	C.kx_samples(f.frame, C.int(len(dst)/(f.Width*f.Height)), (*C.float)(&dst[0]))
}
