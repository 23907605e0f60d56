package libav

/*
#include <stdlib.h>
#include "shim.h"
*/
import "C"

import (
	"image"
	"unsafe"
)

// Encoder writes H.264 in MP4 at a constant rate.
type Encoder struct {
	c   *C.kx_encoder
	log Log
}

// NewEncoder takes even sides. A draft puts speed before quality.
func NewEncoder(path string, width, height int, rate float64, threads int, draft bool) (*Encoder, error) {
	e := &Encoder{c: (*C.kx_encoder)(C.av_mallocz(C.sizeof_kx_encoder)), log: newLog(0)}
	url, quick := C.CString("file:"+path), C.int(0)
	defer C.free(unsafe.Pointer(url))
	if draft {
		quick = 1
	}
	err := e.do(func() C.int {
		return C.kx_encoder_open(e.c, url, C.int(width), C.int(height), C.double(rate), C.int(threads), quick)
	})
	if err != nil {
		e.free()
		return nil, err
	}
	return e, nil
}

// Write adds a picture that is at least the clip's size.
func (e *Encoder) Write(img *image.RGBA) error {
	pixels := (*C.uint8_t)(&img.Pix[0])
	return e.do(func() C.int { return C.kx_encoder_write(e.c, pixels, C.int(img.Stride)) })
}

// Close finishes the file.
func (e *Encoder) Close() error {
	defer e.free()
	return e.do(func() C.int { return C.kx_encoder_finish(e.c) })
}

func (e *Encoder) do(function func() C.int) error {
	if code := e.log.call(function); code < 0 {
		return failure(code)
	}
	return nil
}

func (e *Encoder) free() {
	e.log.During(func() { C.kx_encoder_free(e.c) })
	e.log.Close()
}
