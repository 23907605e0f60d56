package video

/*
#cgo CFLAGS: -O3
#include <stdint.h>
void kx_scale(float *luminance, const float *grey, int count, float low, float gain);
void kx_expose(float *luminance, uint8_t *bgr, const float *samples, int count, int channels, float low, float gain);
void kx_to_bgr(uint8_t *bgr, const uint8_t *samples, int count, int channels);
*/
import "C"

import (
	"slices"

	"github.com/kinesix/kinesix/picture"
)

// scaleLuma sets a frame's Luminance from one sample for each pixel.
func (e *exposure) scaleLuma(into *picture.Frame) {
	C.kx_scale(luminanceOf(into), (*C.float)(&e.samples[0]), C.int(len(e.samples)), C.float(e.low), C.float(e.gain()))
}

// scale sets a frame's Luminance and Pix from grey samples, or red, green and blue.
func (e *exposure) scale(into *picture.Frame, channels int) {
	C.kx_expose(luminanceOf(into), (*C.uint8_t)(&into.Pix[0]), (*C.float)(&e.samples[0]),
		C.int(into.Width*into.Height), C.int(channels), C.float(e.low), C.float(e.gain()))
}

func luminanceOf(frame *picture.Frame) *C.float {
	count := frame.Width * frame.Height
	frame.Luminance = slices.Grow(frame.Luminance[:0], count)[:count]
	return (*C.float)(&frame.Luminance[0])
}

// setPix sets a frame's Pix from grey bytes, or red, green and blue.
func setPix(into *picture.Frame, samples []byte, channels int) {
	C.kx_to_bgr((*C.uint8_t)(&into.Pix[0]), (*C.uint8_t)(&samples[0]), C.int(len(samples)/channels), C.int(channels))
}
