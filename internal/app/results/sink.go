// Package results saves messages as JSON Lines, CSV and Parquet, for the --out flag of
// ingest and reduce, and reads them back. It also reads and writes plain tables.
// docs/exports.md describes the formats.
package results

import (
	"context"
	"fmt"
	"os"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/cli"
)

// Options are the settings of a Sink. The zero value is usable.
type Options struct {
	// Format is jsonl, csv or parquet. By default it is a file's extension. A folder and
	// standard output get jsonl, or csv for a time series.
	Format string
	Rows   Rows
	// Like, if set, is a frame with the groups and regions that are to come, so that a
	// table has their columns even if it gets no samples.
	Like *feed.Message
	// Inputs are never written over.
	Inputs []string
	// Settings is a fingerprint of everything but the input that decides a result. With
	// one, the paths of start messages are taken for files on this machine, and Finished works.
	Settings string
	// Clips, if known, is how many clips are to come. If fewer finish, a single file is a part.
	Clips int
	// Interrupted, once it is closed, makes a single file a part if a clip is unfinished.
	Interrupted <-chan struct{}
}

// like falls back on the six features of the built-in banks.
func (o Options) like() *feed.Message {
	if o.Like != nil {
		return o.Like
	}
	return &feed.Message{Samples: []feed.Sample{{Features: make([]float32, 6)}}}
}

// target is a single file or a folder.
type target interface {
	write(m *feed.Message) error
	close() error
	Discard()
}

// Sink writes the messages of any number of sources at once.
type Sink struct {
	target
	folder *folder // nil for a single file
}

// Open starts writing to path: a file, "-" for standard output, or a folder,
// which exists or ends in a slash, and gets one file per source.
func Open(path string, options Options) (_ *Sink, err error) {
	usual := "jsonl"
	if options.Rows.Series() {
		usual = "csv"
	}
	switch options.Format, err = chooseFormat(path, options.Format, usual); {
	case err != nil && FormatOf(path) == "" && !IsFolder(path) && path != "-":
		return nil, fmt.Errorf("%w, or in / for a folder", err)
	case err != nil:
		return nil, err
	case options.Rows.Kind == "samples" && options.Rows.Every > 0:
		return nil, cli.Usagef("--every averages frames, so it cannot go with --rows samples")
	case options.Format == "jsonl" && options.Rows.Series():
		return nil, cli.Usagef("--rows frames and --every make a table: write .csv or .parquet (JSON Lines has a line for every frame already)")
	}
	if !IsFolder(path) {
		out, err := newOutput(path, options)
		if err != nil {
			return nil, err
		}
		return &Sink{target: &single{output: out, options: options}}, nil
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, err
	}
	f := newFolder(path, options)
	return &Sink{f, f}, nil
}

// Write keeps nothing of m. It works after its context is cancelled, so that an
// interrupted source is saved. In a folder, a source's file is in place once its
// end is written; a single file waits for Close.
func (s *Sink) Write(_ context.Context, m *feed.Message) error { return s.write(m) }

// Close puts the remaining files in place. Call it once, after the last Write, or else
// call Discard. A file that would hold nothing but failures is not written, so that a
// mistyped input cannot wipe out an earlier result.
func (s *Sink) Close() error { return s.close() }

// Saved returns what a folder held when it was opened. For a single file, that is nothing.
func (s *Sink) Saved() *Saved {
	if s.folder == nil {
		return &Saved{}
	}
	return s.folder.saved()
}
