package libav

/*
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
	padded []byte
}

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
	scaler, pixels := new(c.scaler), (*C.uint8_t)(&bgr[0])
	code := p.log.call(func() C.int { return C.kx_convert(scaler, p.frame, pixels, C.int(stride)) })
	if c.scaler = *scaler; code < 0 {
		return errors.New("FFmpeg cannot convert its pixel format")
	}
	return nil
}

// Close releases the converter.
func (c *Converter) Close() {
	C.sws_freeContext(c.scaler)
	c.scaler = nil
}
