package video

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/libav"
)

const (
	// OpenTimeout is how long OpenCamera waits for a camera on the network.
	OpenTimeout = 15 * time.Second
	// keyFrameTimeout is how long to wait for a key frame after a loss. A new connection begins with one.
	keyFrameTimeout = 10 * time.Second
)

// CameraOptions say how to open a camera. The zero value suits most.
type CameraOptions struct {
	// An rtsps or https camera must show a certificate that the system trusts. CA, the
	// PEM text of other authorities, and Pinned, the SHA-256 of certificates to accept as
	// they are, take the system's place.
	CA     []byte
	Pinned [][]byte

	Device DeviceMode
}

// Camera is one connection to a live source.
//
// Give each camera a process of its own, and end that process to stop it: OpenCV
// opens one capture at a time and cannot be interrupted. One goroutine at a time may
// use a Camera.
type Camera struct {
	capture     *capture
	tunnel      *tunnel // nil without TLS
	link        link
	traffic     *traffic // nil if the frames have timestamps
	clock       liveClock
	loss        lossWatch
	pixelAspect float64
}

// OpenCamera is [CameraOptions.Open] with the default options.
func OpenCamera(address string) (*Camera, error) { return CameraOptions{}.Open(address) }

// Open connects to a URL or a Video4Linux device. Its errors hold no secret of the address.
func (o CameraOptions) Open(address string) (c *Camera, err error) {
	if c = new(Camera); strings.HasPrefix(address, "/") {
		err = c.openDevice(address, o.Device)
	} else {
		err = c.openURL(address, o)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	c.link = findLink(c.tunnel.port())
	if width, height := c.capture.Get(propAspectWidth), c.capture.Get(propAspectHeight); width > 0 && height > 0 {
		c.pixelAspect = width / height
	}
	// Over HTTP, JPEG pictures carry no times, and FFmpeg makes up 25 a second.
	c.clock.unstamped = strings.HasPrefix(address, "http") && strings.HasPrefix(strings.ToLower(c.capture.CodecString()), "mjp")
	if c.clock.unstamped {
		c.traffic = watchTraffic(c.link.silence)
	}
	return c, nil
}

// Read waits for the next frame. Frames that the camera or its driver left out are
// counted in Dropped. After a loss every frame is built on a wrong one, so each is
// Damaged, up to and including the next key frame. After an error the connection is
// of no more use.
func (c *Camera) Read(into *picture.Frame) error {
	for {
		events, err := c.decode(into)
		if err != nil {
			return err
		}
		into.Wall, into.PixelAspect = time.Now(), c.pixelAspect
		stamp, caughtUp := c.capture.position(), c.link.caughtUp()
		if c.loss.mark(into, events, c.clock.skipsTo(stamp)); into.Break == picture.Damaged && c.clock.began.IsZero() {
			continue // it was joined between two key frames
		}
		if !c.loss.since.IsZero() && into.Wall.Sub(c.loss.since) > keyFrameTimeout {
			return fmt.Errorf("data was lost, and no whole key frame came in %v", keyFrameTimeout)
		}
		if c.traffic != nil {
			c.traffic.frame(into.Wall, caughtUp)
			c.clock.linkFull = c.traffic.full
		}
		if c.clock.tick(into, stamp, caughtUp) {
			return nil
		}
	}
}

func (c *Camera) decode(into *picture.Frame) (events libav.Events, err error) {
	// OpenCV fails once for each bad packet, as before the first key frame.
	const attempts = 300
	for range attempts {
		ok := c.capture.read(into)
		if events |= c.capture.log.Events(); events.Has(libav.Resize) {
			return 0, errors.New("the picture changed size") // which OpenCV cannot follow
		}
		if ok {
			return events, nil
		}
	}
	return 0, errors.New("the stream ended")
}

// Lag is how late the last frame was.
func (c *Camera) Lag() time.Duration { return time.Duration(c.clock.lag * float64(time.Second)) }

// Waiting is how much of the Lag was spent in this machine, waiting to be read. The rest
// was spent in the camera or the network.
func (c *Camera) Waiting() time.Duration {
	return time.Duration(c.clock.waiting * float64(time.Second))
}

// LinkIsFull reports whether frames without timestamps are coming as fast as the link can
// carry them. The camera is then either queueing frames or leaving some out.
func (c *Camera) LinkIsFull() bool { return c.clock.linkFull }

// Close ends the connection.
func (c *Camera) Close() error {
	if c.traffic != nil {
		c.traffic.close()
		c.traffic = nil
	}
	if c.capture != nil {
		c.capture.close()
	}
	if c.tunnel != nil {
		c.tunnel.close()
	}
	return nil
}
