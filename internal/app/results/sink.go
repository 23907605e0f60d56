// Package results saves messages as JSON Lines, CSV and Parquet, for the --out flag of
// ingest and reduce, and reads them back. It also reads and writes bare tables of
// numbers. docs/exports.md describes the formats.
package results

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/cli"
)

// ErrFormat is wrapped when a target names no format, or two. It is a usage error.
var ErrFormat = cli.Usagef("cannot tell the output format")

// Options are the settings of a Sink. The zero value is usable.
type Options struct {
	// Format is jsonl, csv or parquet. By default it is a file's extension, and
	// jsonl for a folder or standard output.
	Format string
	// Inputs are never written over.
	Inputs []string
	// Settings is a fingerprint of everything but the input that decides a result.
	// With one, a folder remembers its complete results, for Finished.
	Settings string
}

// Sink writes the messages of any number of sources at once.
type Sink struct {
	single *output // nil for a folder
	folder *folder
}

// Open starts writing to target: a file, "-" for standard output, or a folder,
// which exists or ends in a slash, and gets one file per source.
func Open(target string, options Options) (*Sink, error) {
	isFolder := IsFolder(target)
	name := cmp.Or(options.Format, "jsonl")
	if target != "-" && !isFolder {
		named := FormatOf(target)
		if named != "" && options.Format != "" && named != options.Format {
			return nil, fmt.Errorf("%w: %s is asked to hold %s", ErrFormat, target, options.Format)
		}
		if info, err := os.Stat(target); named != "" {
			name = named
		} else if options.Format == "" && (err != nil || info.Mode().IsRegular()) {
			return nil, fmt.Errorf("%w: %s should end in .jsonl, .csv, .parquet or, for a folder, /", ErrFormat, target)
		}
	}
	if !isFormat(name) {
		return nil, fmt.Errorf("%w: %q is not jsonl, csv or parquet", ErrFormat, name)
	}
	options.Format = name

	if isFolder {
		if err := os.MkdirAll(target, 0o777); err != nil {
			return nil, err
		}
		return &Sink{folder: &folder{dir: target, options: options, open: map[feed.Track]*result{}, uses: map[string]int{}}}, nil
	}
	single, err := newOutput(target, options)
	if err != nil {
		return nil, err
	}
	return &Sink{single: single}, nil
}

// IsFolder reports whether Open takes target for a folder.
func IsFolder(target string) bool {
	if target == "" || target == "-" {
		return false
	}
	info, err := os.Stat(target)
	return os.IsPathSeparator(target[len(target)-1]) || err == nil && info.IsDir()
}

func isFormat(name string) bool { return name == "jsonl" || tableWriters[name] != nil }

// FormatOf returns the format that a file's extension stands for, or "".
func FormatOf(path string) string {
	name := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if name == "ndjson" {
		return "jsonl"
	}
	if !isFormat(name) {
		return ""
	}
	return name
}

// Write keeps nothing of m. It works after its context is cancelled, so that an
// interrupted source is saved. In a folder, a source's file is in place once its
// end is written; a single file waits for Close.
func (s *Sink) Write(_ context.Context, m *feed.Message) error {
	if s.folder != nil {
		return s.folder.write(m)
	}
	return s.single.write(m)
}

// Close puts the remaining files in place. Call it once, after the last Write. A
// file that would hold nothing but failures is not written, so that a mistyped
// input cannot wipe out an earlier result.
func (s *Sink) Close() error {
	if s.folder != nil {
		return s.folder.close()
	}
	return s.single.close()
}

// Discard removes the files that are not yet in place.
func (s *Sink) Discard() {
	if s.folder == nil {
		s.single.Discard()
		return
	}
	for _, r := range s.folder.open {
		r.Discard()
	}
}
