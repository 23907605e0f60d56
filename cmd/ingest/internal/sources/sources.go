// Package sources turns command-line arguments into a list of named inputs.
package sources

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kinesix/kinesix/cmd/ingest/internal/address"
	"github.com/kinesix/kinesix/internal/file/patherr"
	"github.com/kinesix/kinesix/internal/file/walk"
	"github.com/kinesix/kinesix/video"
)

// Stdin is the argument, and the Path, of standard input.
const Stdin = "-"

// Options change how arguments are read.
type Options struct {
	// Sequence makes the arguments image sequences.
	Sequence bool
}

// Entry is one input.
type Entry struct {
	// Name is safe in a subject and as a file name, and is unique in its list even
	// where case is ignored.
	Name string
	// Path is what to show and to publish. It never holds a password.
	Path string
	// Files are all that the entry reads, which no output may replace.
	Files []string
	// Camera is set for a live source, which a supervisor opens.
	Camera *address.Address
	// Err is why a bad argument cannot be read. Open returns it too.
	Err error

	// labels are the names that the entry would like, plainest first.
	labels   []string
	sequence bool
}

// Open starts decoding an entry that is not a camera.
func (e Entry) Open(ctx context.Context, options ...video.Option) (*video.Reader, error) {
	switch {
	case e.Err != nil:
		return nil, e.Err
	case e.sequence:
		return video.OpenSequence(e.Files, video.StackRate, options...)
	case e.Path == Stdin:
		return video.OpenStream(ctx, os.Stdin, options...)
	}
	return video.Open(ctx, e.Path, options...)
}

// List expands args in order. A bad argument becomes an entry with an Err, so that
// the others still finish.
func List(args []string, options Options) []Entry {
	var entries []Entry
	if options.Sequence {
		entries = sequences(args)
	} else {
		for _, arg := range args {
			entries = append(entries, expand(arg)...)
		}
		refuseSecondStdin(entries)
	}
	name(entries, func(string) bool { return false })
	return entries
}

// mistypedURL matches a login whose scheme is missing or misspelt, so that its
// password is not printed as a file's name.
var mistypedURL = regexp.MustCompile(`^\w+:.*@`)

func expand(arg string) []Entry {
	if arg == Stdin {
		return []Entry{{Path: Stdin, labels: []string{"stdin"}}}
	}
	info, err := os.Stat(arg)
	switch {
	case err == nil && info.IsDir():
		return videosAmong(walk.Folder(arg), arg, "no videos in this folder (for numbered pictures, use --sequence)")
	case err == nil && (info.Mode()&fs.ModeCharDevice == 0 || !address.IsDevice(arg)):
		return []Entry{file(arg)}
	case address.IsURL(arg) || address.IsDevice(arg):
		return []Entry{camera(arg)}
	case mistypedURL.MatchString(arg):
		return []Entry{{
			Path: "..." + arg[strings.LastIndex(arg, "@"):], labels: []string{"camera"},
			Err: errors.New("no such file; a camera's address begins with rtsp:// or http://"),
		}}
	case strings.ContainsAny(arg, "*?["):
		return videosAmong(walk.Glob(arg), arg, "no videos match this pattern")
	}
	return []Entry{failure(arg, err)}
}

func file(path string) Entry {
	return Entry{Path: path, Files: []string{path}, labels: labels(path, filepath.Ext(path))}
}

func camera(arg string) Entry {
	place, err := address.Parse(arg)
	if err != nil {
		scheme, _, _ := strings.Cut(arg, "://")
		return Entry{Path: scheme + "://...", Err: err, labels: []string{"camera"}}
	}
	return Entry{Path: place.String(), Camera: &place, labels: []string{place.Label()}}
}

func failure(path string, err error) Entry {
	return Entry{Path: path, Err: patherr.Cause(err), labels: labels(path, filepath.Ext(path))}
}

func refuseSecondStdin(entries []Entry) {
	seen := false
	for i, entry := range entries {
		if entry.Path == Stdin && seen {
			entries[i].Err = errors.New("standard input can be read only once")
		}
		seen = seen || entry.Path == Stdin
	}
}
