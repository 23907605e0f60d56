package video

import (
	"errors"
	"fmt"
	"math"
	"os"

	"gocv.io/x/gocv"

	"github.com/kinesix/kinesix/internal/file/patherr"
)

// DeviceMode is what to ask of a USB camera. A zero field leaves OpenCV's choice, which is
// 640x480 at 30 frames a second, uncompressed.
type DeviceMode struct {
	Width, Height int
	FPS           float64
	// Format is Video4Linux's four-character code, such as MJPG or YUYV.
	Format string
}

func (c *Camera) openDevice(path string, wanted DeviceMode) error {
	device, err := os.OpenFile(path, os.O_RDWR, 0) // OpenCV would not say why it cannot
	if err != nil {
		return patherr.Cause(err)
	}
	device.Close()
	c.capture, _, err = openCapture(0, func() (*gocv.VideoCapture, error) {
		opened, err := gocv.VideoCaptureFileWithAPI(path, gocv.VideoCaptureV4L2)
		if err == nil {
			wanted.request(opened)
		}
		return opened, err
	})
	if errors.Is(err, errCannotOpen) {
		return errors.New("the device is busy, or is not a camera")
	} else if err != nil {
		return err
	}
	return wanted.check(DeviceMode{c.capture.width, c.capture.height, c.capture.Get(gocv.VideoCaptureFPS), c.capture.CodecString()})
}

// request goes in the order in which each choice limits the next.
func (m DeviceMode) request(device *gocv.VideoCapture) {
	if m.Format != "" {
		device.Set(gocv.VideoCaptureFOURCC, device.ToCodec(fmt.Sprintf("%-4s", m.Format)))
	}
	if m.Width > 0 {
		device.Set(gocv.VideoCaptureFrameWidth, float64(m.Width))
		device.Set(gocv.VideoCaptureFrameHeight, float64(m.Height))
	}
	if m.FPS > 0 {
		device.Set(gocv.VideoCaptureFPS, math.Ceil(m.FPS)) // OpenCV would round 29.97 down
	}
}

// check is needed because a driver answers a mode that it lacks with the nearest that it has.
func (m DeviceMode) check(got DeviceMode) error {
	if m.Width > 0 && (got.Width != m.Width || got.Height != m.Height) ||
		m.FPS > 0 && math.Abs(got.FPS-m.FPS) > 0.02*m.FPS ||
		m.Format != "" && got.Format != fmt.Sprintf("%-4s", m.Format) {
		return fmt.Errorf("it lacks the size, rate or format asked for, and offers %dx%d at %.4g frames a second in %s; `v4l2-ctl --list-formats-ext` lists what it has",
			got.Width, got.Height, got.FPS, got.Format)
	}
	return nil
}
