package results

import (
	"bufio"
	"os"

	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

// destination is a buffered file, or standard output.
type destination struct {
	path   string
	file   *atomicfile.File // nil for standard output
	buffer *bufio.Writer
}

func newDestination(path string, inputs []string) (*destination, error) {
	const size = 64 << 10
	if path == "-" {
		return &destination{buffer: bufio.NewWriterSize(os.Stdout, size)}, nil
	}
	file, err := atomicfile.Create(path, inputs...)
	return &destination{path, file, bufio.NewWriterSize(file, size)}, err
}

// isFile reports whether nobody has yet seen what was written.
func (d *destination) isFile() bool { return d.file != nil && !d.file.Direct() }

// restart begins the file again, and returns the old one for the caller to read and discard.
func (d *destination) restart() (*atomicfile.File, error) {
	if err := d.buffer.Flush(); err != nil {
		return nil, err
	}
	old := d.file
	fresh, err := atomicfile.Create(d.path)
	if err != nil {
		return nil, err
	}
	d.file = fresh
	d.buffer.Reset(fresh)
	return old, nil
}

func (d *destination) commit() error {
	if err := d.buffer.Flush(); err != nil || d.file == nil {
		return err
	}
	return d.file.Commit()
}

// commitAs puts the file at another path than the one it was started for.
func (d *destination) commitAs(path string, inputs []string) error {
	if path != d.path {
		if err := d.file.Redirect(path, inputs...); err != nil {
			return err
		}
	}
	return d.commit()
}

// Discard removes the file, unless it was committed.
func (d *destination) Discard() {
	if d.file != nil {
		d.file.Discard()
	}
}
