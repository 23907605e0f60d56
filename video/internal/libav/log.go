// Package libav is a thin binding of the FFmpeg libraries that lie beneath OpenCV.
// It reports facts; package video decides what they mean.
package libav

/*
#cgo pkg-config: libavformat libavcodec libavutil libswscale
#cgo linux LDFLAGS: -ldl
#include "shim.h"
*/
import "C"

import (
	"errors"
	"strings"
)

// CaptureLog stops FFmpeg from printing, in the whole process, and starts listening
// to what it says. The rest of the package depends on it.
func CaptureLog() { C.kx_capture_log() }

// ForeignErrors counts the errors logged by video decoders that are not this
// package's, which is to say OpenCV's. It cannot tell one capture from another.
func ForeignErrors() int { return int(C.kx_foreign_errors()) }

// ForeignLosses counts those of the errors that report lost picture data.
func ForeignLosses() int { return int(C.kx_foreign_losses()) }

// WatchDecoder notes the picture size of the only decoder in the process. A width
// of zero stops watching.
func WatchDecoder(width, height int) { C.kx_watch_decoder(C.int(width), C.int(height)) }

// DecoderResized reports whether the watched decoder has had another size since.
func DecoderResized() bool { return C.kx_decoder_resized() != 0 }

// Connect runs a function that opens a camera. A decoder opened meanwhile gets no more
// threads than it needs. Connect returns the last of FFmpeg's warnings, which may hold
// a URL with its password.
func Connect(open func()) (warnings string) {
	C.kx_begin_connecting()
	open()
	var text [C.KX_LINE]C.char
	C.kx_end_connecting(&text[0])
	return C.GoString(&text[0])
}

func failure(code C.int) error {
	var text [C.AV_ERROR_MAX_STRING_SIZE]C.char
	C.av_strerror(code, &text[0], C.size_t(len(text)))
	return errors.New(strings.ToLower(C.GoString(&text[0])))
}

func newListener() *C.kx_listener { return (*C.kx_listener)(C.av_mallocz(C.sizeof_kx_listener)) }
