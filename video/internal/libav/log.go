// Package libav is a thin binding of the FFmpeg libraries that lie beneath OpenCV.
// It reports facts; package video decides what they mean.
package libav

/*
#cgo pkg-config: libavformat libavcodec libavutil libswscale
#include "shim.h"
*/
import "C"

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/kinesix/kinesix/picture"
)

// Log collects what FFmpeg logs about one demuxer, decoder or OpenCV object, in place
// of printing it. Many kinds of damage show nowhere else.
type Log struct{ c *C.kx_log }

// Events is a set of things that a decoder has logged.
type Events int32

// The members of Events.
const (
	Error    Events = C.KX_ERROR     // of any kind, which healthy files have too
	Loss     Events = C.KX_LOST      // picture data is missing or wrong
	FrameGap Events = C.KX_GAP       // H.264's frame numbers skip
	Skipped  Events = C.KX_SKIPPED   // a packet is missing from H.264 with B-frames; needs package codechook
	Resize   Events = C.KX_RESIZED   // the size is not that given to WatchSize
	KeyFrame Events = C.KX_KEY       // one came out of OpenCV's decoder; see SeesKeyFrames
	TooLarge Events = C.KX_TOO_LARGE // a picture was refused before it was allocated
)

// Has reports whether the set holds the event.
func (e Events) Has(event Events) bool { return e&event == event }

var (
	setCallback = sync.OnceFunc(func() { C.av_log_set_callback((*[0]byte)(C.kx_log_callback)) })
	hooked      bool
)

// Hooks returns the C functions that package codechook calls before each codec opens,
// before each packet is decoded, after each picture is, and after each scaler is made.
func Hooks() (beforeOpen, beforeSend, afterReceive, afterScaler unsafe.Pointer) {
	hooked = true
	return C.kx_before_open, C.kx_before_send, C.kx_after_receive, C.kx_after_scaler
}

// SeesKeyFrames reports whether KeyFrame events come, which needs package codechook.
func SeesKeyFrames() bool { return hooked }

// maxPixels allows for the padding of rows, which FFmpeg counts.
const maxPixels = picture.MaxPixels + 64*picture.MaxSide

func newLog(untagged C.int) Log {
	setCallback()
	log := Log{C.kx_new_log(untagged)}
	log.c.max_pixels = maxPixels
	return log
}

// OpenWithLog runs a function in which OpenCV opens a capture, and returns
// its log. With package codechook, the codec gets so many threads or, for 0,
// as few as keep up with a camera. Without it, OpenCV's decoder threads cannot be told
// apart, so the log also gets the events of every decoder that has no owner.
func OpenWithLog(threads int, open func()) Log {
	log := newLog(1)
	log.c.threads = C.int(threads)
	log.During(open)
	if hooked {
		atomic.StoreInt32((*int32)(&log.c.untagged), 0)
	}
	log.Events() // those of probing say nothing about the frames
	return log
}

// During runs a function, and takes all that FFmpeg logs on its thread meanwhile.
func (l Log) During(call func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.kx_use_log(l.c)
	defer C.kx_use_log(nil)
	call()
}

func (l Log) call(function func() C.int) (code C.int) {
	l.During(func() { code = function() })
	return code
}

// Events returns what OpenCV's decoder has logged since the last call.
func (l Log) Events() Events { return l.EventsOf(0) }

// EventsOf returns what a Decoder has logged about its nth packet, and forgets it. That is
// complete once the frame of that packet, or of a later one, has been received.
func (l Log) EventsOf(n int) Events {
	return Events(atomic.SwapInt32((*int32)(&l.c.events[n%C.KX_PACKETS]), 0))
}

// WatchSize makes any other picture size a Resize.
func (l Log) WatchSize(width, height int) { l.c.height, l.c.width = C.int(height), C.int(width) }

// Warnings returns the latest warnings, which may hold a URL with its password.
func (l Log) Warnings() string { return C.GoString(&l.c.warnings[0]) }

// Close releases the log, after the object that it belongs to.
func (l Log) Close() { C.kx_free_log(l.c) }

func failure(code C.int) error {
	var text [C.AV_ERROR_MAX_STRING_SIZE]C.char
	C.av_strerror(code, &text[0], C.size_t(len(text)))
	return errors.New(strings.ToLower(C.GoString(&text[0])))
}
