// Package batch runs a list of inputs through a pipeline for a person at a
// terminal: with visuals, a progress bar and a line about each input.
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/kinesix/kinesix/cmd/ingest/internal/sources"
	"github.com/kinesix/kinesix/cmd/ingest/internal/visual"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/video"
)

// Run runs the clips, several at a time, and tells the report how each ends.
func Run(ctx context.Context, p *pipeline.Pipeline, entries []sources.Entry, sink pipeline.Sink, visuals visual.Options, report *Report) {
	threads := video.WithThreads(video.ThreadsFor(min(len(entries), p.Options().Jobs)))
	jobs := make([]pipeline.Job, len(entries))
	for i, entry := range entries {
		c := &clip{report: report}
		jobs[i] = pipeline.Job{Source: entry.Name, Path: entry.Path, Open: func(ctx context.Context) (_ pipeline.Source, err error) {
			notice := RateNotice(p.Options(), func(text string) { report.Note(entry.Path, text) })
			if c.reader, err = entry.Open(ctx, threads, notice); err != nil {
				return nil, err
			}
			c.stopped = ctx.Err
			c.visuals = visuals.Open(entry.Name, p.Options(), reportedRate(p.Options(), c.reader))
			return c, nil
		}}
		if visuals.Preview != nil || visuals.Maps != "" {
			jobs[i].Watch = func(view pipeline.View) error { return c.visuals.Watch(view) }
		}
	}
	p.RunAll(ctx, jobs, sink, func(job pipeline.Job, result pipeline.Result) { report.Done(job.Path, result) })
}

// reportedRate is about how many frames a second the pipeline reports.
func reportedRate(options pipeline.Options, reader *video.Reader) float64 {
	rate := cmp.Or(options.FPS, reader.FrameRate())
	return min(rate, cmp.Or(options.MaxFPS, rate))
}

// RateNotice has a clip that states no frame rate say so, unless the options give one.
func RateNotice(options pipeline.Options, say func(text string)) video.Option {
	return video.OnAssumedRate(func(rate float64) {
		if options.FPS == 0 {
			say(fmt.Sprintf("it states no frame rate, so %g frames a second are assumed; give the true rate with --fps", rate))
		}
	})
}

// clip is a pipeline.Source that reports its progress, and closes its visuals.
type clip struct {
	reader  *video.Reader
	visuals visual.Writers
	report  *Report
	stopped func() error // by an interrupt, or by the failure of a later stage
	failed  bool
	frames  int
	steps   int // that it has added to the progress bar
}

func (c *clip) Read(ctx context.Context, into *picture.Frame) error {
	return c.count(c.reader.Read(ctx, into))
}

func (c *clip) Skip(ctx context.Context, into *picture.Frame) error {
	return c.count(c.reader.Skip(ctx, into))
}

func (c *clip) Seek(ctx context.Context, unwanted func(frame int, time float64) bool) []float64 {
	times := c.reader.Seek(ctx, unwanted)
	c.frames = len(times)
	return times
}

// count takes note of a read, and returns its error.
func (c *clip) count(err error) error {
	c.failed = err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, picture.ErrDamaged)
	// The count that a clip claims may be wrong, or 0.
	before := c.steps
	if c.frames++; c.reader.FrameCount() > 0 {
		c.steps = min(stepsPerClip*c.frames/c.reader.FrameCount(), stepsPerClip-1)
	}
	c.report.advance(c.steps-before, c.frames)
	return err
}

func (c *clip) Close() error {
	c.report.advance(-c.steps, c.frames) // Done counts the whole clip
	err := errors.Join(c.reader.Close(), c.visuals.Close(!c.failed && c.stopped() == nil))
	c.reader, c.visuals = nil, nil // the job list outlives them
	return err
}
