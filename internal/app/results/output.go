package results

import (
	"io"
	"sync"
	"time"

	"github.com/kinesix/kinesix/feed"
)

// flushDelay is the longest that a clip's message waits in the buffer.
const flushDelay = 100 * time.Millisecond

type encoder interface {
	encode(m *feed.Message) error
	// finish is given metadata, which only Parquet stores.
	finish(metadata map[string]string) error
}

// output writes messages to one destination.
type output struct {
	*destination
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
	return &output{destination: to, encoder: newTableEncoder(to, options)}, nil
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

// finish ends the content. It reports whether there is a file worth putting in place.
func (o *output) finish(metadata map[string]string) (keep bool, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err == nil {
		o.err = o.encoder.finish(metadata)
	}
	o.flush()
	return o.useful && o.err == nil, o.err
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

func (*jsonLines) finish(map[string]string) error { return nil }
