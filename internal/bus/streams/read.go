package streams

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// readAhead is how many bytes the server may send before they are asked for.
	readAhead = 4 << 20
	// quiet is how long a stream is silent before Read asks whether it should be.
	quiet = time.Second
)

// Cursor is how far a stream has been read: a message's sequence, and when it was stored.
type Cursor struct {
	Sequence uint64    `json:"sequence"`
	Time     time.Time `json:"time"`
}

// Range is a part of a stream.
type Range struct {
	Stream, Subject string
	After           Cursor
	// Since is where to begin if After is zero.
	Since time.Time
	// Until, if set, is the last sequence wanted.
	Until uint64
}

// Read calls yield with each message in order, and with nil every second while
// there is none. It rides out restarts of the broker, and returns nil when the
// range has been read or ctx ends.
func (c *Client) Read(ctx context.Context, r Range, yield func(jetstream.Msg, Cursor)) error {
	lastHeard := time.Now()
	err := Forever(ctx, func() error {
		err := c.consume(ctx, &r, func(msg jetstream.Msg, at Cursor) {
			yield(msg, at)
			lastHeard = time.Now()
		})
		if errors.Is(err, nats.ErrConnectionClosed) || r.Until > 0 && time.Since(lastHeard) > Patience {
			return backoff.Permanent(err)
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("reading %s: %w", r.Stream, err)
	}
	return nil
}

// consumer returns an ordered consumer that begins after r.After.
func (c *Client) consumer(ctx context.Context, r *Range) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	stream, err := c.Stream(ctx, r.Stream)
	if err != nil {
		return nil, err
	}
	// A stream that was deleted and made again counts from 1 once more.
	if state := stream.CachedInfo().State; r.After.Sequence > 0 && (state.Msgs == 0 || state.FirstTime.After(r.After.Time)) {
		r.After.Sequence = max(state.FirstSeq, 1) - 1
	}
	config := jetstream.OrderedConsumerConfig{
		FilterSubjects: []string{r.Subject}, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: r.After.Sequence + 1,
		InactiveThreshold: Patience,
		MaxResetAttempts:  1, // Its own retries would neither stop with ctx nor notice a new stream.
	}
	if r.After.Sequence == 0 && !r.Since.IsZero() {
		config.DeliverPolicy, config.OptStartTime = jetstream.DeliverByStartTimePolicy, &r.Since
	}
	return stream.OrderedConsumer(ctx, config)
}

func (c *Client) consume(ctx context.Context, r *Range, yield func(jetstream.Msg, Cursor)) error {
	consumer, err := c.consumer(ctx, r)
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), Pause)
		defer cancel()
		_ = c.DeleteConsumer(ctx, r.Stream, consumer.CachedInfo().Name) // Failing that, it expires.
	}()
	messages, err := consumer.Messages(jetstream.PullMaxBytes(max(readAhead, 2*int(c.Conn().MaxPayload()))))
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()

	last := &jetstream.MsgMetadata{Consumer: consumer.CachedInfo().Name, NumPending: consumer.CachedInfo().NumPending}
	for r.Until == 0 || last.NumPending > 0 && r.After.Sequence < r.Until {
		msg, err := messages.Next(jetstream.NextMaxWait(quiet))
		if errors.Is(err, nats.ErrTimeout) {
			err, last.NumPending = checkDrained(ctx, consumer, last), 0
		} else if err == nil {
			if last, err = msg.Metadata(); err == nil {
				r.After = Cursor{last.Sequence.Stream, last.Timestamp}
			}
		}
		if err != nil {
			return err
		}
		yield(msg, r.After)
	}
	return nil
}

// checkDrained returns an error unless the consumer is silent because it has
// nothing to send. An ordered consumer sees a loss only when a later message comes.
func checkDrained(ctx context.Context, consumer jetstream.Consumer, last *jetstream.MsgMetadata) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	info, err := consumer.Info(ctx)
	if err == nil && (info.Name != last.Consumer || info.Delivered.Consumer != last.Sequence.Consumer || info.NumPending > 0) {
		return errors.New("messages were lost on the way")
	}
	return err
}
