// Package batch runs a list of inputs through a pipeline for a person at a
// terminal: with visuals, a progress bar and a line about each input.
package batch

import (
	"context"
	"errors"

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
			if c.reader, err = entry.Open(ctx, threads); err != nil {
				return nil, err
			}
			c.visuals = visuals.Open(entry.Name, p.Options().Bank, c.reader.FrameRate())
			return c, nil
		}}
		if visuals.Preview != nil || visuals.Maps != "" {
			jobs[i].Watch = func(view pipeline.View) error { return c.visuals.Watch(view) }
		}
	}
	p.RunAll(ctx, jobs, sink, func(job pipeline.Job, result pipeline.Result) { report.Done(job.Path, result) })
}

// clip is a pipeline.Source that reports its progress, and closes its visuals.
type clip struct {
	reader  *video.Reader
	visuals visual.Writers
	report  *Report
	frames  int
	steps   int // that it has added to the progress bar
}

func (c *clip) Read(ctx context.Context, into *picture.Frame) error {
	// The count that a clip claims may be wrong, or 0.
	before := c.steps
	if c.frames++; c.reader.FrameCount() > 0 {
		c.steps = min(stepsPerClip*c.frames/c.reader.FrameCount(), stepsPerClip-1)
	}
	c.report.advance(c.steps-before, c.frames)
	return c.reader.Read(ctx, into)
}

func (c *clip) Close() error {
	c.report.advance(-c.steps, c.frames) // Done counts the whole clip
	err := errors.Join(c.reader.Close(), c.visuals.Close())
	c.reader, c.visuals = nil, nil // the job list outlives them
	return err
}
