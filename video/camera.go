package video

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"gocv.io/x/gocv"

	"github.com/kinesix/kinesix/internal/file/patherr"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/libav"
)

// OpenTimeout is how long OpenCamera waits for a camera on the network.
const OpenTimeout = 15 * time.Second

// Camera is one connection to a live source.
//
// Give each camera a process of its own, and end that process to stop it: OpenCV
// opens one capture at a time, cannot be interrupted, and shows a change of size
// only through FFmpeg's process-wide log. One goroutine at a time may use a Camera.
type Camera struct {
	capture     *capture
	link        link
	clock       liveClock
	pixelAspect float64
}

// OpenCamera connects to a URL or a Video4Linux device. Its errors hold no part of
// the address.
func OpenCamera(address string) (*Camera, error) {
	open := openURL
	if strings.HasPrefix(address, "/") {
		open = openDevice
	}
	opened, err := open(address)
	if err != nil {
		return nil, err
	}
	c := &Camera{capture: opened, link: findLink()}
	if width, height := opened.Get(propAspectWidth), opened.Get(propAspectHeight); width > 0 && height > 0 {
		c.pixelAspect = width / height
	}
	// Over HTTP, JPEG pictures carry no times, and FFmpeg makes up 25 a second.
	c.clock.unstamped = strings.HasPrefix(address, "http") && strings.HasPrefix(strings.ToLower(opened.CodecString()), "mjp")
	return c, nil
}

func openURL(address string) (*capture, error) {
	// The frame rate is not needed, and measuring it would hold back the first frames.
	os.Setenv("OPENCV_FFMPEG_CAPTURE_OPTIONS", "rtsp_transport;tcp|allowed_media_types;video|fpsprobesize;0")
	began := time.Now()
	opened, warnings, err := openCapture(0, func() (*gocv.VideoCapture, error) {
		timeout := []gocv.VideoCaptureProperties{propOpenTimeout, gocv.VideoCaptureProperties(OpenTimeout.Milliseconds())}
		return gocv.VideoCaptureFileWithAPIParams(address, gocv.VideoCaptureFFmpeg, timeout)
	})
	if !errors.Is(err, errCannotOpen) {
		return opened, err
	}
	if time.Since(began) >= OpenTimeout {
		return nil, fmt.Errorf("no answer in %v", OpenTimeout)
	}
	return nil, explain(warnings)
}

// explain never quotes FFmpeg, whose words may hold the password.
func explain(warnings string) error {
	for _, known := range [][2]string{
		{" 401", "the user name or password was refused"},
		{" 403", "access was forbidden"},
		{" 404", "the camera has no stream at that path"},
		{"Connection refused", "the connection was refused"},
		{"Failed to resolve", "the host name is unknown"},
		{"No route to host", "there is no route to the host"},
		{"Network is unreachable", "the network is unreachable"},
		{"timed out", "the connection timed out"},
	} {
		if strings.Contains(warnings, known[0]) {
			return errors.New(known[1])
		}
	}
	return errors.New("no video came from that address")
}

func openDevice(path string) (*capture, error) {
	device, err := os.OpenFile(path, os.O_RDWR, 0) // OpenCV would not say why it cannot
	if err != nil {
		return nil, patherr.Cause(err)
	}
	device.Close()
	opened, _, err := openCapture(0, func() (*gocv.VideoCapture, error) { return gocv.VideoCaptureFileWithAPI(path, gocv.VideoCaptureV4L2) })
	if errors.Is(err, errCannotOpen) {
		return nil, errors.New("the device is busy, or is not a camera")
	}
	return opened, err
}

// Read waits for the next frame. Frames that the camera or its driver left out are
// counted in Dropped. After an error the connection is of no more use.
func (c *Camera) Read(into *picture.Frame) error {
	for {
		if err := c.decode(into); err != nil {
			return err
		}
		into.Wall, into.PixelAspect = time.Now(), c.pixelAspect
		if c.clock.tick(into, c.capture.position(), c.link.caughtUp()) {
			return nil
		}
	}
}

func (c *Camera) decode(into *picture.Frame) error {
	// OpenCV fails once for each bad packet, as before the first key frame.
	const attempts = 300
	var events libav.Events
	for range attempts {
		ok := c.capture.read(into)
		if events |= c.capture.log.Events(); events.Has(libav.Resize) {
			return errors.New("the picture changed size") // which OpenCV cannot follow
		}
		if events.Has(libav.Loss) {
			into.Break = picture.Damaged
		}
		if ok {
			return nil
		}
	}
	return errors.New("the stream ended")
}

// Lag is how long the last frame had been waiting to be read.
func (c *Camera) Lag() time.Duration { return time.Duration(c.clock.lag * float64(time.Second)) }

// Close ends the connection.
func (c *Camera) Close() error {
	c.capture.close()
	return nil
}
