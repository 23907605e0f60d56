// Package batch runs a list of inputs through a pipeline for a person at a
// terminal: with recordings, a progress bar and a line about each input.
package batch

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"

	"github.com/kinesix/kinesix/cmd/ingest/internal/sources"
	"github.com/kinesix/kinesix/cmd/ingest/internal/visual"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/video"
)

// Recordings says what to save beside the features. Empty fields save nothing.
type Recordings struct {
	// Preview gives the path of a source's preview.
	Preview func(source string) string
	// Maps is the folder for dense maps, and for the figures of frame Figure.
	Maps   string
	Figure *int
	// Inputs are never written over.
	Inputs []string
}

// Run runs the clips, several at a time, and tells the report how each ends.
func Run(ctx context.Context, p *pipeline.Pipeline, clips []sources.Entry, sink pipeline.Sink, recordings Recordings, report *Report) {
	// A goroutine that waits for the decoder or the disk still holds a place, so the cores
	// are busy only with one place to spare.
	if cores := runtime.GOMAXPROCS(0); cores > 1 && len(clips) > 0 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores + 1))
	}
	jobs := make([]pipeline.Job, len(clips))
	for i, entry := range clips {
		c := &clip{entry: entry, options: p.Options(), recordings: recordings, report: report}
		jobs[i] = pipeline.Job{Source: entry.Name, Path: entry.Path, Open: c.open}
		if recordings.Preview != nil || recordings.Maps != "" {
			jobs[i].Watch = c.watch
		}
	}
	p.RunAll(ctx, jobs, sink, func(job pipeline.Job, result pipeline.Result) { report.Done(job.Source, job.Path, result) })
}

type recorder interface {
	Watch(pipeline.View) error
	Close() error
}

// clip is a pipeline.Source that counts its frames and owns its recorders.
type clip struct {
	entry      sources.Entry
	options    pipeline.Options
	recordings Recordings
	report     *Report

	reader    *video.Reader
	progress  *progress
	recorders []recorder
}

func (c *clip) open(ctx context.Context) (_ pipeline.Source, err error) {
	if c.reader, err = c.entry.Open(ctx); err != nil {
		return nil, err
	}
	r := c.recordings
	if r.Preview != nil {
		preview, err := visual.NewPreview(r.Preview(c.entry.Name), c.reader.FrameRate(), r.Inputs)
		if err != nil {
			return nil, errors.Join(err, c.reader.Close())
		}
		c.recorders = append(c.recorders, preview)
	}
	stem := filepath.Join(r.Maps, c.entry.Name)
	if r.Maps != "" {
		c.recorders = append(c.recorders, visual.NewMaps(stem, c.options.Bank, r.Inputs))
	}
	if r.Figure != nil {
		c.recorders = append(c.recorders, visual.NewFigures(stem, *r.Figure, c.options.Bank, r.Inputs))
	}
	c.progress = c.report.begin(c.entry.Name, c.reader.FrameCount())
	return c, nil
}

func (c *clip) Read(ctx context.Context, into *picture.Frame) error {
	c.progress.read.Add(1)
	return c.reader.Read(ctx, into)
}

func (c *clip) watch(view pipeline.View) error {
	for _, r := range c.recorders {
		if err := r.Watch(view); err != nil {
			return err
		}
	}
	return nil
}

func (c *clip) Close() error {
	err := c.reader.Close()
	for _, r := range c.recorders {
		err = errors.Join(err, r.Close())
	}
	c.reader, c.recorders = nil, nil // the job list outlives them
	return err
}
