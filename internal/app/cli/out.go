package cli

import (
	"io"
	"os"

	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

// WriteOut runs work and saves what it writes: to standard output for "-", or
// else to a file that appears only if it succeeds. A bad path is refused first.
func WriteOut(path string, inputs []string, work func(io.Writer) error) error {
	if path == "-" {
		return work(os.Stdout)
	}
	return atomicfile.Write(path, inputs, work)
}
