package camera

import (
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/video"
)

// setup is the first line, in JSON, on a child's standard input. Orders follow it.
type setup struct {
	Address  string
	Camera   video.CameraOptions
	Analysis pipeline.Description
}

// order is one byte from the supervisor.
type order byte

const (
	orderConnect order = 'c'
	orderPicture order = 'p'
)

// event is what a child sends, as gob. One field is set.
type event struct {
	Frame   *feed.Message
	Pulse   *pulse
	Picture []byte // JPEG
	Ended   string // why an attempt is over
	NotLive bool   // with Ended: the cause is video.ErrNotLive
}

// pulse says that frames are being decoded, even if none is passed on.
type pulse struct {
	Lag, Waiting time.Duration // as from video.Camera
	Step         time.Duration // since the frame before
	LinkFull     bool          // as from video.Camera.LinkIsFull
	Dropped      int           // on giving up: the frames that no later frame's number will account for
}
