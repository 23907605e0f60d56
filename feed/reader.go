package feed

import (
	"context"
	"fmt"
	"time"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

// reader is a Subscriber's view of one stream.
type reader struct {
	*sorter
	// Range.After is the last message handled.
	streams.Range
	// handledAt is when that was, on our clock; it is kept only while messages are held.
	handledAt time.Time
}

// delivery is a message or an error or, with neither, only how far the stream
// has been read.
type delivery struct {
	from *reader
	stored
	malformed, lost error
}

// read decodes the wanted messages of a range, beside the handler's goroutine.
func (r *reader) read(ctx context.Context, js *streams.Client, part streams.Range, wants func(subject string) bool, out chan<- delivery) error {
	spoiled := map[string]bool{} // subjects whose latest message was malformed
	return js.Read(ctx, part, func(step streams.Step) {
		msg, d := step.Msg, delivery{from: r, stored: stored{at: step.At}, lost: step.Lost}
		if msg != nil && wants(msg.Subject()) {
			var err error
			if d.Message, err = Decode(msg.Data()); err != nil {
				d.malformed = fmt.Errorf("%s, message %d: %w", msg.Subject(), step.At.Sequence, err)
				spoiled[msg.Subject()] = true
			} else {
				d.Live, d.after = part.Stream == streams.Live, d.Message.after(msg.Headers())
				d.hurried = spoiled[msg.Subject()]
				delete(spoiled, msg.Subject())
			}
		}
		select {
		case out <- d:
		case <-ctx.Done():
		}
	})
}

// advance records that the stream has been handled up to a cursor. The stream's
// clock is that of its last message, and runs on while it is drained.
func (r *reader) advance(to streams.Cursor) error {
	moved := to != r.After
	r.After = to
	if len(r.waiting) == 0 {
		return nil
	}
	if moved {
		r.handledAt = time.Now()
	}
	return r.expire(to.Time.Add(time.Since(r.handledAt)))
}
