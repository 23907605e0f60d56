package video

/*
#cgo pkg-config: opencv4
void silence_opencv(void);
*/
import "C"

import (
	"errors"
	"os"
	"runtime"
	"sync"

	"gocv.io/x/gocv"

	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/libav"
)

// Capture properties that GoCV does not name.
const (
	propAspectWidth  gocv.VideoCaptureProperties = 40
	propAspectHeight gocv.VideoCaptureProperties = 41
	propAutoRotate   gocv.VideoCaptureProperties = 49
	propOpenTimeout  gocv.VideoCaptureProperties = 53
)

var errCannotOpen = errors.New("OpenCV cannot open it")

// silence keeps OpenCV from printing.
var silence = sync.OnceFunc(func() {
	// Given either variable, OpenCV replaces FFmpeg's log callback with its own.
	os.Unsetenv("OPENCV_FFMPEG_DEBUG")
	os.Unsetenv("OPENCV_FFMPEG_LOGLEVEL")
	C.silence_opencv()
})

// capture is a GoCV capture that decodes into Go memory. One goroutine owns it.
type capture struct {
	*gocv.VideoCapture
	log           libav.Log
	width, height int
	views         []*view
}

// view is a Mat whose pixels are a Frame's Pix.
type view struct {
	mat    gocv.Mat
	first  *byte
	pinner runtime.Pinner
}

// maxViews is more than a pipeline has frames in flight, so that each buffer is
// wrapped once.
const maxViews = 16

// openCapture calls one of GoCV's open functions. See libav.OpenWithLog for threads.
func openCapture(threads int, open func() (*gocv.VideoCapture, error)) (c *capture, warnings string, err error) {
	silence()
	c = new(capture)
	c.log = libav.OpenWithLog(threads, func() { c.VideoCapture, err = open() })
	if err != nil {
		defer c.close()
		// GoCV's own error repeats the address, password and all.
		return nil, c.log.Warnings(), errCannotOpen
	}
	c.Set(propAutoRotate, 0)
	c.width, c.height = int(c.Get(gocv.VideoCaptureFrameWidth)), int(c.Get(gocv.VideoCaptureFrameHeight))
	if err := picture.CheckSize(c.width, c.height); err != nil {
		c.close()
		return nil, "", err
	}
	c.log.WatchSize(c.width, c.height)
	return c, "", nil
}

// read resets into and decodes the next picture there. It reports false if there
// is none, or if it is not of the size that the capture began with.
func (c *capture) read(into *picture.Frame) (ok bool) {
	into.Reset(c.width, c.height)
	mat := c.matOver(into.Pix)
	c.log.During(func() { ok = mat != nil && c.Read(mat) })
	return ok && mat.Cols() == c.width && mat.Rows() == c.height
}

// skip resets into and decodes the next picture, but does not convert it. GoCV does not say
// whether there was one, but then the position stays as it was.
func (c *capture) skip(into *picture.Frame) (ok bool) {
	into.Reset(0, 0)
	c.log.During(func() { ok = c.Grab(1) == nil })
	return ok
}

// position is the time of the last picture in seconds, as OpenCV has it.
func (c *capture) position() float64 { return c.Get(gocv.VideoCapturePosMsec) / 1000 }

func (c *capture) matOver(pix []byte) *gocv.Mat {
	for _, v := range c.views {
		if v.first == &pix[0] {
			return &v.mat
		}
	}
	if len(c.views) == maxViews {
		c.releaseViews()
	}
	mat, err := gocv.NewMatFromBytes(c.height, c.width, gocv.MatTypeCV8UC3, pix)
	if err != nil {
		return nil
	}
	v := &view{mat: mat, first: &pix[0]}
	v.pinner.Pin(v.first)
	c.views = append(c.views, v)
	return &v.mat
}

func (c *capture) releaseViews() {
	for _, v := range c.views {
		v.mat.Close()
		v.pinner.Unpin()
	}
	c.views = nil
}

func (c *capture) close() {
	c.releaseViews()
	c.log.During(func() { c.Close() })
	c.log.Close()
}
