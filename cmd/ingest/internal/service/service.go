package service

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/feed"
)

// Service is everything that Run needs.
type Service struct {
	NATS      *nats.Conn
	Publisher *feed.Publisher
	Log       *slog.Logger

	// Cameras run first. At each signal on Reloads, those from Load take their place.
	Cameras []*camera.Camera
	Load    func() ([]*camera.Camera, error)
	Reloads <-chan os.Signal

	// Page comes from Listen. Run closes it.
	Page *Page

	running atomic.Pointer[[]*member] // Run changes it; any goroutine may look
	troubles
}

// Run serves until ctx ends, and returns once every camera has written its end message.
func (s *Service) Run(ctx context.Context) error {
	s.running.Store(new([]*member))
	s.connected.Store(new(time.Now()))
	if err := s.followLabels(); err != nil {
		return err
	}
	go s.watchConnection(ctx)
	s.apply(ctx, s.Cameras)
	defer s.flushEvents(ctx)
	defer s.apply(ctx, nil)

	server := &http.Server{
		Handler:           s.routes(),
		ReadHeaderTimeout: 10 * time.Second,
		WriteTimeout:      30 * time.Second,
		IdleTimeout:       time.Minute,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.Page.listener) }()

	for ticks, storeError := time.Tick(brokerInterval), ""; ; {
		select {
		case <-ticks:
			storeError = s.logStoring(storeError)
			s.closeLostEvents(ctx)
		case <-ctx.Done():
			return nil
		case err := <-failed:
			return err
		case <-s.Reloads:
			wanted, err := s.Load()
			if err != nil {
				s.reload.Store(&err)
				s.Log.Error("reload refused; the cameras run as before", "error", err)
				continue
			}
			started, stopped := s.apply(ctx, wanted)
			s.reload.Store(nil)
			s.Log.Info("reloaded", "cameras", len(wanted), "started", started, "stopped", stopped)
		}
	}
}
