package camera

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kinesix/kinesix/cmd/ingest/internal/overlay"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/video"
)

// Subcommand is the argument with which a Camera starts this program again. It must
// lead to RunChild, in main and in the TestMain of tests that run cameras.
const Subcommand = "camera-process"

// pictureInterval is the least time between two pictures, however many people watch.
const pictureInterval = 60 * time.Millisecond

type child struct {
	setup
	pipeline *pipeline.Pipeline

	sending sync.Mutex
	events  *gob.Encoder

	pictureWanted atomic.Bool
	pictureDrawn  time.Time
	overlay       overlay.Overlay
}

// RunChild is a camera's process. It returns when the supervisor is gone, and the
// program must then exit, because nothing else stops a decoder.
func RunChild(orders io.Reader, events io.Writer) {
	runtime.GOMAXPROCS(1) // the cameras share the cores; within one, waking threads only costs
	c := &child{events: gob.NewEncoder(events)}
	c.send(event{Ended: c.obey(bufio.NewReader(orders)).Error()})
}

func (c *child) obey(orders *bufio.Reader) error {
	line, err := orders.ReadBytes('\n')
	if err := cmp.Or(err, json.Unmarshal(line, &c.setup)); err != nil {
		return err
	}
	if c.pipeline, err = c.Analysis.Pipeline(""); err != nil {
		return err
	}
	for {
		switch next, err := orders.ReadByte(); {
		case err != nil:
			return err
		case order(next) == orderConnect:
			go c.attempt()
		case order(next) == orderPicture:
			c.pictureWanted.Store(true)
		}
	}
}

func (c *child) attempt() {
	job := pipeline.Job{Live: true, Open: c.open, Watch: c.watch}
	result := c.pipeline.Run(context.Background(), job, pipeline.SinkFunc(func(_ context.Context, m *feed.Message) error {
		if m.Type == feed.TypeFrame {
			c.send(event{Frame: m})
		}
		return nil
	}))
	c.send(event{Ended: result.Err.Error(), NotLive: errors.Is(result.Err, video.ErrNotLive)})
}

func (c *child) open(context.Context) (pipeline.Source, error) {
	camera, err := c.Camera.Open(c.Address)
	if err != nil {
		return nil, err
	}
	return &pacer{reader: camera, report: func(p pulse) { c.send(event{Pulse: &p}) }}, nil
}

func (c *child) watch(view pipeline.View) error {
	if view.Frame.Wall.Sub(c.pictureDrawn) >= pictureInterval && c.pictureWanted.CompareAndSwap(true, false) {
		c.pictureDrawn = view.Frame.Wall
		const shorterSide = 360
		canvas := overlay.Fit(view.Message.Width, view.Message.Height, shorterSide, shorterSide)
		c.overlay.Draw(canvas, view)
		go c.sendPicture(canvas)
	}
	return nil
}

func (c *child) sendPicture(canvas image.Image) {
	var file bytes.Buffer
	if jpeg.Encode(&file, canvas, nil) == nil {
		c.send(event{Picture: file.Bytes()})
	}
}

func (c *child) send(e event) {
	c.sending.Lock()
	defer c.sending.Unlock()
	_ = c.events.Encode(e) // without a supervisor, the orders end too
}
