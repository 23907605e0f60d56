package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/kinesix/kinesix/cmd/ingest/internal/batch"
	"github.com/kinesix/kinesix/cmd/ingest/internal/queue"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/video"
)

type workCommand struct {
	Roots      []string      `name:"root" required:"" sep:"none" placeholder:"FOLDER" help:"Open only files under this folder. May be repeated."`
	Jobs       int           `placeholder:"N" help:"Clips at a time. Default: one for each core."`
	UntilEmpty bool          `help:"Exit once no clip is waiting or running, with status 1 if this worker met a failed or damaged one."`
	Tries      int           `default:"3" help:"Set a clip aside after so many tries."`
	Lease      time.Duration `default:"15s" help:"How long after a worker dies its clip goes to another."`
	NATS       broker.Flags  `embed:""`
}

func (*workCommand) Help() string {
	return `Ctrl-C gives the clips in hand back to the queue.

Examples:

  ingest work --root /data --nats nats://server:4222
  ingest work --root clips --until-empty`
}

func (c *workCommand) Run(ctx context.Context) error {
	const maxJobs = 1024
	switch {
	case c.Jobs < 0 || c.Jobs > maxJobs:
		return cli.Usagef("--jobs is %d; it must be from 1 to %d", c.Jobs, maxJobs)
	case c.Tries < 1:
		return cli.Usagef("--tries must be at least 1")
	case c.Lease < time.Second:
		return cli.Usagef("--lease must be at least 1s")
	}
	roots, err := queue.NewRoots(c.Roots)
	if err != nil {
		return cli.Usage(err)
	}
	host, _ := os.Hostname() // The name is only for people to read.
	jobs := cmp.Or(c.Jobs, runtime.GOMAXPROCS(0))
	var unwell atomic.Bool
	worker := queue.Worker{
		Name: fmt.Sprintf("%s:%d", host, os.Getpid()), Roots: roots,
		Jobs: jobs, Tries: c.Tries, Lease: c.Lease, Stall: 5 * time.Minute, UntilEmpty: c.UntilEmpty,
		Open: func(ctx context.Context, path string, options pipeline.Options) (pipeline.Source, error) {
			notice := batch.RateNotice(options, func(text string) { fmt.Fprintf(os.Stderr, "%q: %s\n", path, text) })
			return video.Open(ctx, path, video.WithThreads(video.ThreadsFor(jobs)), notice)
		},
		Publisher: func(ctx context.Context) (queue.Publisher, error) { return newPublisher(ctx, c.NATS) },
		Warn:      func(err error) { fmt.Fprintf(os.Stderr, "ingest: %v\n", err) },
		Report: func(r queue.Record) {
			if r.State == queue.Failed || r.State == queue.Damaged {
				unwell.Store(true)
			}
			fmt.Fprintf(os.Stderr, "%s: %s\n", r.Source, describeTry(r))
		},
	}
	return withQueue(ctx, c.NATS, func(q *queue.Queue) error {
		fmt.Fprintf(os.Stderr, "Worker %s is taking clips, %d at a time.\n", worker.Name, worker.Jobs)
		if err := q.Work(ctx, worker); err != nil {
			return err
		}
		if c.UntilEmpty && (unwell.Load() || ctx.Err() != nil) {
			return cli.ErrReported
		}
		return nil
	})
}

func describeTry(r queue.Record) string {
	switch r.State {
	case queue.Done:
		return fmt.Sprintf("%d frames", r.Frames)
	case queue.Damaged:
		return fmt.Sprintf("%d frames, damaged: %s", r.Frames, r.Error)
	case queue.Failed:
		return fmt.Sprintf("set aside after try %d: %s", r.Tries, r.Error)
	}
	return fmt.Sprintf("try %d failed: %s", r.Tries, r.Error)
}
