package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"sync"

	"github.com/kinesix/kinesix/cmd/ingest/internal/batch"
	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/sources"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/pipeline"
)

// cameraProcessCommand is camera.Subcommand.
type cameraProcessCommand struct {
	Source string `help:"Tells the processes apart in ps."`
}

func (*cameraProcessCommand) Run() error { //nolint:unparam // as kong requires
	signal.Reset() // it has nothing to save, so a signal may simply end it
	camera.RunChild(os.Stdin, os.Stdout)
	return nil
}

func isCamera(entry sources.Entry) bool { return entry.Camera != nil }

func newLog() *slog.Logger { return slog.New(slog.NewTextHandler(os.Stderr, nil)) }

// startCameras runs the entries that are cameras, all at once, and returns a
// function that waits for them to end.
func startCameras(ctx context.Context, p *pipeline.Pipeline, settings camera.Settings, entries []sources.Entry, out *output, report *batch.Report) (wait func()) {
	log := newLog()
	if report.Quiet {
		log = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	}
	var running sync.WaitGroup
	for _, entry := range entries {
		if !isCamera(entry) {
			continue
		}
		running.Go(func() {
			c, err := camera.New(camera.Spec{Name: entry.Name, Address: *entry.Camera, Settings: settings, Options: p.Options(), Log: log})
			result := pipeline.Result{Err: err}
			if err == nil {
				result = c.Run(ctx, out, out.nats)
			}
			report.Done(entry.Path, result)
		})
	}
	return running.Wait
}

// checkCameras refuses settings that do not suit every camera among the entries.
func checkCameras(settings camera.Settings, entries []sources.Entry) error {
	if settings != (camera.Settings{}) && !slices.ContainsFunc(entries, isCamera) {
		return cli.Usagef("the --tls and --usb flags are for cameras")
	}
	for _, entry := range entries {
		if isCamera(entry) {
			if _, err := settings.Options(*entry.Camera); err != nil {
				return cli.Usagef("%s: %w", entry.Path, err)
			}
		}
	}
	return nil
}
