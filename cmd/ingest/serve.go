package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/service"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/internal/bus/broker/embedded"
)

type serveCommand struct {
	File string `arg:"" optional:"" name:"cameras.yaml" help:"The cameras. Without it, only the broker and the page run."`

	Listen       string `placeholder:"HOST:PORT" default:"127.0.0.1:8420" help:"Address of the page, /metrics and /healthz (${default}). Beyond loopback, set $$KINESIX_PAGE_PASSWORD."`
	BrokerListen string `placeholder:"HOST:PORT" help:"Run the embedded broker on this address. Beyond loopback, set $$NATS_USER and $$NATS_PASSWORD, or $$NATS_TOKEN."`

	Analysis analysisFlags `embed:"" group:"Analysis"`
	NATS     broker.Flags  `embed:""`
}

func (*serveCommand) Help() string {
	return `The file lists the cameras. Only name and url are required; the other keys override the flags.

  cameras:
    - name: door
      url: rtsp://admin:${DOOR_PASSWORD}@192.0.2.10/stream
      bank: laguerre
      samples: 20
      max_fps: 10
      masks:
        - {x: 0, y: 0, width: 0.3, height: 0.08}

SIGHUP reloads the file, and restarts only the cameras that changed.

Examples:

  ingest serve cameras.yaml                             then open http://127.0.0.1:8420/
  ingest serve cameras.yaml --nats nats://server:4222`
}

// Run does not wait for a frozen broker, which holds the connection for many seconds.
func (c *serveCommand) Run(ctx context.Context) error {
	const longestShutdown = 2500 * time.Millisecond
	ended := make(chan error, 2)
	go func() { ended <- c.serve(ctx) }()
	context.AfterFunc(ctx, func() {
		time.Sleep(longestShutdown)
		ended <- errors.New("gave up waiting for the broker; the last messages may be lost")
	})
	return <-ended
}

func (c *serveCommand) serve(ctx context.Context) error {
	reloads := make(chan os.Signal, 1)
	signal.Notify(reloads, syscall.SIGHUP)
	s := &service.Service{Log: newLog(), Reloads: reloads}
	s.Load = func() ([]*camera.Camera, error) {
		defaults, err := c.Analysis.options()
		if err != nil || c.File == "" {
			return nil, err
		}
		return service.Load(c.File, defaults, s.Log)
	}
	var err error
	if s.Cameras, err = s.Load(); err != nil {
		return cli.Usage(err)
	}
	if s.Page, err = service.Listen(c.Listen); err != nil {
		return cli.Usage(err)
	}
	defer s.Page.Close()

	if c.BrokerListen != "" {
		if !c.NATS.Embedded() {
			return cli.Usagef("--broker-listen is for the embedded broker; leave out --nats and NATS_URL")
		}
		stop, err := embedded.Listen(ctx, c.BrokerListen, c.NATS)
		if errors.Is(err, embedded.ErrAddress) {
			return cli.Usage(err)
		} else if err != nil {
			return err
		}
		defer stop()
	}
	p, err := newPublisher(ctx, c.NATS)
	if err != nil {
		return err
	}
	s.NATS, s.Publisher = p.nc, p.Publisher
	s.Log.Info("serving", "page", s.Page.URL(), "broker", broker.URL(s.NATS), "cameras", len(s.Cameras))
	return errors.Join(s.Run(ctx), p.Close())
}
