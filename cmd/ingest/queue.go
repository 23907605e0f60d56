package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/kinesix/kinesix/cmd/ingest/internal/queue"
	"github.com/kinesix/kinesix/cmd/ingest/internal/sources"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/pipeline"
)

type queueCommands struct {
	Submit submitCommand `cmd:"" help:"Queue clips for workers, on this machine or others."`
	Work   workCommand   `cmd:"" help:"Take clips from the queue and publish their features."`
	Queue  jobsCommand   `cmd:"" aliases:"jobs" help:"List the progress and failures of queued clips."`
}

func withQueue(ctx context.Context, flags broker.Flags, use func(*queue.Queue) error) error {
	nc, err := flags.Connect(ctx)
	if err != nil {
		return err
	}
	defer nc.Close()
	q, err := queue.Open(ctx, nc, flags.Replicas)
	if err != nil {
		return err
	}
	return use(q)
}

type submitCommand struct {
	Sources  []string      `arg:"" name:"source" help:"Files, folders or globs. Workers must see them at the same absolute paths."`
	Analysis analysisFlags `embed:"" group:"Analysis"`
	NATS     broker.Flags  `embed:""`
}

func (*submitCommand) Help() string {
	return `Prints the run's id. The config and the bank travel with each clip; the video does not.

Examples:

  ingest submit /data/clips --channels
  ingest work --root /data              on each machine
  ingest queue --wait`
}

func (c *submitCommand) Run(ctx context.Context) error {
	options, err := c.Analysis.options()
	if err != nil {
		return err
	}
	p, err := pipeline.New(options)
	if err != nil {
		return cli.Usage(err)
	}
	var clips []queue.Clip
	var refused error
	for _, entry := range sources.List(c.Sources, sources.Options{}) {
		path, err := pathForWorkers(entry)
		if err != nil {
			fmt.Fprintf(os.Stderr, "ingest: %s: %v\n", entry.Path, err)
			refused = cli.ErrReported
			continue
		}
		clips = append(clips, queue.Clip{Source: entry.Name, Path: path})
	}
	if len(clips) == 0 {
		return refused
	}
	return withQueue(ctx, c.NATS, func(q *queue.Queue) error {
		queued, err := q.Submit(ctx, p, clips)
		if queued > 0 {
			fmt.Fprintf(os.Stderr, "Queued %d of %d clips. Run them with `ingest work --root FOLDER`; watch with `ingest queue`.\n", queued, len(clips))
			fmt.Println(p.Options().Run)
		}
		if err != nil {
			return err
		}
		return refused
	})
}

func pathForWorkers(entry sources.Entry) (string, error) {
	switch {
	case entry.Err != nil:
		return "", entry.Err
	case entry.Camera != nil || entry.Path == sources.Stdin:
		return "", errors.New("only files can be queued")
	}
	path, err := filepath.Abs(entry.Path)
	if !utf8.ValidString(path) {
		return "", errors.New("a queued path must be UTF-8; rename it")
	}
	return path, err
}
