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
	"github.com/kinesix/kinesix/events"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/app/eventflags"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/internal/bus/broker/embedded"
)

// pageToken names the secret that opens the live page.
const pageToken = "page"

type serveCommand struct {
	File string `arg:"" optional:"" name:"cameras.yaml" help:"The cameras. Without it, only the broker and the page run."`

	Listen       string `placeholder:"HOST:PORT" default:"127.0.0.1:8420" help:"Address of the page, /metrics and /healthz (${default}). Beyond loopback, set $$KINESIX_PAGE_PASSWORD."`
	BrokerListen string `placeholder:"HOST:PORT" help:"Run the embedded broker on this address. Beyond loopback, set $$NATS_USER and $$NATS_PASSWORD, or $$NATS_TOKEN."`

	Analysis analysisFlags    `embed:"" group:"Analysis"`
	Events   eventflags.Flags `embed:"" group:"Events"`
	NATS     broker.Flags     `embed:""`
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
      regions:
        - {name: step, x: 0.3, y: 0.6, width: 0.4, height: 0.4}
      events: {gap: 5}

SIGHUP reloads the file, and restarts only the cameras that changed.

Examples:

  ingest serve cameras.yaml                             then open the address that it prints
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
	detecting, err := c.Events.Override(events.Defaults())
	if err != nil {
		return cli.Usagef("--%w", err)
	}
	reloads := make(chan os.Signal, 1)
	signal.Notify(reloads, syscall.SIGHUP)
	home, err := broker.FindHome()
	if err != nil {
		return err
	}
	token, err := home.Token(pageToken)
	if err != nil {
		return err
	}
	s := &service.Service{Log: newLog(), Reloads: reloads}
	s.Load = func() ([]*camera.Camera, error) {
		defaults, err := c.Analysis.options()
		if err != nil || c.File == "" {
			return nil, err
		}
		return service.Load(c.File, home, camera.Spec{Options: defaults, Events: detecting, Log: s.Log})
	}
	if s.Cameras, err = s.Load(); err != nil {
		return cli.Usage(err)
	}
	if s.Page, err = service.Listen(c.Listen, token); errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, syscall.EADDRNOTAVAIL) {
		return err // which may pass, unlike wrong usage
	} else if err != nil {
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
	page := s.Page.URL()
	if s.Page.NeedsToken() && broker.Private(os.Stderr) {
		page += "?token=" + token
	} else if s.Page.NeedsToken() {
		s.Log.Info("others may read this log, so add ?token= and the text of this file to the page's address", "file", home.TokenFile(pageToken))
	}
	s.Log.Info("serving", "page", page, "broker", broker.URL(s.NATS), "cameras", len(s.Cameras))
	return errors.Join(s.Run(ctx), p.Close())
}
