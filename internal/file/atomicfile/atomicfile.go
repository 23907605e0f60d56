// Package atomicfile writes files that appear whole or not at all, and never
// replace one of the program's inputs. renameio cannot serve: it does not build for
// Windows, and cannot give the temporary file the extension that a video writer needs.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/kinesix/kinesix/internal/file/patherr"
)

// ErrIsInput is wrapped by the refusal to write over an input.
var ErrIsInput = errors.New("it is also an input")

// File is a hidden file beside its destination. Name returns its temporary path.
// A destination that is a pipe or a device, such as /dev/null, is written directly.
type File struct {
	*os.File
	path   string
	direct bool
	done   bool
}

// Check tries an output before the work, so that a bad path costs no time.
func Check(path string, inputs ...string) error {
	file, err := Create(path, inputs...)
	if err == nil {
		file.Discard()
	}
	return err
}

// Create starts the file that Commit will put at path. It refuses a path that is
// one of inputs under any name. Inputs that are not files are ignored.
func Create(path string, inputs ...string) (*File, error) {
	old, err := os.Stat(path)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return nil, failure(path, err)
		}
		return &File{File: file, path: path, direct: true}, nil
	}
	if exists {
		if err := refuseInput(path, inputs); err != nil {
			return nil, err
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
	}
	// Unlike os.CreateTemp, this leaves the permissions to the user's umask.
	temporary := filepath.Join(filepath.Dir(path), ".kinesix-"+rand.Text()[:12]+".part")
	file, err := os.OpenFile(temporary, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, failure(path, err)
	}
	if exists {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no permissions to keep
	}
	return &File{File: file, path: path}, nil
}

func refuseInput(path string, inputs []string) error {
	old, missing := os.Stat(path)
	if missing == nil && slices.ContainsFunc(inputs, func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && os.SameFile(old, info)
	}) {
		return failure(path, ErrIsInput)
	}
	return nil
}

// Direct reports whether the destination is a pipe or a device, which has had all that was written.
func (f *File) Direct() bool { return f.direct }

// Redirect gives the file another destination in the same folder.
func (f *File) Redirect(path string, inputs ...string) error {
	f.path = path
	return refuseInput(path, inputs)
}

// Commit closes the file and moves it into place.
func (f *File) Commit() error {
	defer f.Discard()
	if f.direct {
		return f.Close()
	}
	for _, step := range []func() error{f.Sync, f.Close, func() error { return os.Rename(f.Name(), f.path) }} {
		if err := step(); err != nil {
			return failure(f.path, err)
		}
	}
	f.done = true
	return nil
}

// Discard removes the file, unless it was committed. Defer it after Create.
func (f *File) Discard() {
	f.Close()
	if !f.done && !f.direct {
		os.Remove(f.Name())
	}
}

// Write creates path, fills it through a buffer, and commits it if fill succeeds.
// A bad path is refused before fill is called.
func Write(path string, inputs []string, fill func(io.Writer) error) error {
	file, err := Create(path, inputs...)
	if err != nil {
		return err
	}
	defer file.Discard()
	buffer := bufio.NewWriter(file)
	if err := cmp.Or(fill(buffer), buffer.Flush()); err != nil {
		return err
	}
	return file.Commit()
}

// Write is os.File's, with errors that name the destination.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	if err != nil {
		err = failure(f.path, err)
	}
	return n, err
}

// failure names the destination, since the temporary name means nothing to a user.
func failure(path string, err error) error {
	return fmt.Errorf("cannot write %s: %w", path, patherr.Cause(err))
}
