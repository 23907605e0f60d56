package results

import (
	"bufio"
	"io"
	"os"
	"sync"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

// flushDelay is the longest that a clip's message waits in the buffer.
const flushDelay = 100 * time.Millisecond

type encoder interface {
	encode(m *feed.Message) error
	finish() error
}

// destination is a buffered file, or standard output.
type destination struct {
	file   *atomicfile.File // nil for standard output
	buffer *bufio.Writer
}

func newDestination(path string, inputs []string) (destination, error) {
	const size = 64 << 10
	if path == "-" {
		return destination{buffer: bufio.NewWriterSize(os.Stdout, size)}, nil
	}
	file, err := atomicfile.Create(path, inputs...)
	return destination{file, bufio.NewWriterSize(file, size)}, err
}

func (d destination) commit() error {
	if err := d.buffer.Flush(); err != nil || d.file == nil {
		return err
	}
	return d.file.Commit()
}

func (d destination) Discard() {
	if d.file != nil {
		d.file.Discard()
	}
}

// output writes messages to one destination.
type output struct {
	destination
	mu      sync.Mutex
	encoder encoder
	timer   *time.Timer // set while a flush is due
	useful  bool        // something other than failures was written
	err     error       // the first failure, after which the file cannot be whole
}

func newOutput(path string, options Options) (*output, error) {
	to, err := newDestination(path, options.Inputs)
	if err != nil {
		return nil, err
	}
	if options.Format == "jsonl" {
		return &output{destination: to, encoder: &jsonLines{w: to.buffer}}, nil
	}
	return &output{destination: to, encoder: &tableEncoder{w: to.buffer, format: options.Format}}, nil
}

func (o *output) write(m *feed.Message) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err != nil {
		return o.err
	}
	o.useful = o.useful || m.Type != feed.TypeStart && m.Status != feed.Failed
	o.err = o.encoder.encode(m)
	if m.Live || m.Type == feed.TypeEnd {
		o.flush()
	} else if o.timer == nil {
		o.timer = time.AfterFunc(flushDelay, func() {
			o.mu.Lock()
			defer o.mu.Unlock()
			o.flush()
		})
	}
	return o.err
}

func (o *output) flush() {
	if o.timer != nil {
		o.timer.Stop()
		o.timer = nil
	}
	if o.err == nil {
		o.err = o.buffer.Flush()
	}
}

func (o *output) close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err == nil {
		o.err = o.encoder.finish()
	}
	o.flush()
	defer o.Discard()
	if o.err != nil || !o.useful {
		return o.err
	}
	return o.commit()
}

type jsonLines struct {
	w    io.Writer
	line []byte
}

func (j *jsonLines) encode(m *feed.Message) error {
	j.line = append(m.AppendJSON(j.line[:0]), '\n')
	_, err := j.w.Write(j.line)
	return err
}

func (*jsonLines) finish() error { return nil }
