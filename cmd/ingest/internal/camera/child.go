package camera

import (
	"bufio"
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/kinesix/kinesix/cmd/ingest/internal/overlay"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/video"
)

// Main must come first in main, and in the TestMain of tests that run cameras. If
// this process was started for a camera, Main does not return.
func Main() {
	if os.Getenv(childVariable) == "" {
		return
	}
	runtime.GOMAXPROCS(1) // the cameras share the cores; within one, waking threads only costs
	c := &child{events: gob.NewEncoder(os.Stdout)}
	if err := c.obey(bufio.NewReader(os.Stdin)); !errors.Is(err, io.EOF) {
		c.send(event{Ended: err.Error()})
	}
	// The supervisor is gone. An orderly exit would wait for the decoder.
	os.Exit(0)
}

type child struct {
	setup
	pipeline *pipeline.Pipeline

	sending sync.Mutex
	events  *gob.Encoder

	pictureWanted atomic.Bool
	overlay       overlay.Overlay
}

func (c *child) obey(orders *bufio.Reader) error {
	if err := c.prepare(orders); err != nil {
		return err
	}
	for {
		next, err := orders.ReadByte()
		if err != nil {
			return err
		}
		switch order(next) {
		case orderConnect:
			go c.attempt()
		case orderPicture:
			c.pictureWanted.Store(true)
		}
	}
}

func (c *child) prepare(orders *bufio.Reader) error {
	line, err := orders.ReadBytes('\n')
	if err != nil {
		return err
	}
	if err := json.Unmarshal(line, &c.setup); err != nil {
		return err
	}
	if c.Options.Bank, err = filters.Read(bytes.NewReader(c.BankFile), c.BankName); err != nil {
		return err
	}
	c.pipeline, err = pipeline.New(c.Options)
	return err
}

func (c *child) attempt() {
	job := pipeline.Job{Live: true, Open: c.open, Watch: c.watch}
	result := c.pipeline.Run(context.Background(), job, pipeline.SinkFunc(func(_ context.Context, m *feed.Message) error {
		if m.Type == feed.TypeFrame {
			c.send(event{Frame: m})
		}
		return nil
	}))
	c.send(event{Ended: result.Err.Error()})
}

func (c *child) open(context.Context) (pipeline.Source, error) {
	camera, err := video.OpenCamera(c.Address)
	if err != nil {
		return nil, err
	}
	return &pacer{reader: camera, maxRate: c.MaxRate, report: func(p pulse) { c.send(event{Pulse: &p}) }}, nil
}

func (c *child) watch(view pipeline.View) error {
	if c.pictureWanted.CompareAndSwap(true, false) {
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
