package streams

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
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

// Cursor is how far a stream has been read: a message's sequence, and when it was
// stored. The zero value is before whatever is there, and so can miss nothing.
type Cursor struct {
	Sequence uint64    `json:"sequence"`
	Time     time.Time `json:"time"`
}

// End returns the cursor after all that a stream holds.
func End(info *jetstream.StreamInfo) Cursor {
	if info.State.Msgs == 0 {
		return Cursor{info.State.LastSeq, slices.MaxFunc([]time.Time{info.State.LastTime, info.Created}, time.Time.Compare)}
	}
	return Cursor{info.State.LastSeq, info.State.LastTime}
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

// Step is a message or, with none, only how far the stream has been read.
type Step struct {
	Msg jetstream.Msg
	At  Cursor
	// Lost, if set, says that messages left the stream before they could be read.
	Lost error
}

// ErrRolledOff is wrapped by a Step's Lost.
var ErrRolledOff = errors.New("rolled off or were removed before they were read")

// Read calls yield with each message in order, and without one every second while
// there is none. It rides out restarts of the broker, and returns nil when the
// range has been read or ctx ends.
func (c *Client) Read(ctx context.Context, part Range, yield func(Step)) error {
	r := &reading{Client: c, Range: part, yield: yield, heard: time.Now()}
	watched, stop := WatchDenials(ctx, c.Conn(), plumbing)
	defer stop()
	err := Forever(watched, func() error {
		err := r.consume(watched)
		// A stream or a consumer that has gone may come back.
		gone := errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrConsumerNotFound)
		if !gone && Refused(err) || errors.Is(err, nats.ErrConnectionClosed) || r.Until > 0 && time.Since(r.heard) > Patience {
			return backoff.Permanent(err)
		}
		return err
	})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("reading %s: %w", part.Stream, err)
	}
	return nil
}

// reading is a call of Read. Range.After moves along.
type reading struct {
	*Client
	Range
	yield func(Step)
	heard time.Time
	// info is the stream as it stood at some moment before now.
	info      *jetstream.StreamInfo
	refreshed time.Time
}

func (r *reading) step(s Step) {
	r.After = s.At
	r.yield(s)
	r.heard = time.Now()
}

func (r *reading) refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	stream, err := r.Client.Stream(ctx, r.Stream)
	if err == nil {
		r.info, r.refreshed = stream.CachedInfo(), time.Now()
	}
	return err
}

// skipRolledOff moves past the messages that should come next and have left the
// head of the stream, and reports them. It goes no further than a sequence.
func (r *reading) skipRolledOff(upTo uint64) {
	config, state := r.info.Config, r.info.State
	last := min(max(state.FirstSeq, 1)-1, upTo)
	if last <= r.After.Sequence {
		return
	}
	// Where nothing leaves by itself, the user removed them.
	evicts := config.MaxAge > 0 || config.MaxMsgsPerSubject > 0 || config.Discard == jetstream.DiscardOld
	s := Step{At: Cursor{last, r.After.Time}}
	if !r.After.Time.IsZero() && evicts {
		s.Lost = fmt.Errorf("%d messages of %s, stored after %s, %w", last-r.After.Sequence, config.Name, r.After.Time.Local().Format(time.DateTime), ErrRolledOff)
	}
	r.step(s)
}

// consumer returns an ordered consumer that begins after r.After.
func (r *reading) consumer(ctx context.Context) (jetstream.Consumer, error) {
	if err := r.refresh(ctx); err != nil {
		return nil, err
	}
	config := jetstream.OrderedConsumerConfig{
		FilterSubjects: []string{r.Subject}, DeliverPolicy: jetstream.DeliverByStartTimePolicy, OptStartTime: &r.Since,
		InactiveThreshold: Patience,
		MaxResetAttempts:  1, // Its own retries would neither stop with ctx nor notice a new stream.
	}
	if r.After != (Cursor{}) || r.Since.IsZero() {
		// A stream that was deleted and made again counts from 1 once more.
		if state := r.info.State; state.FirstSeq <= r.After.Sequence && (state.Msgs == 0 || state.FirstTime.After(r.After.Time)) {
			r.After.Sequence = 0
		}
		r.skipRolledOff(math.MaxUint64)
		config.DeliverPolicy, config.OptStartTime, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, nil, r.After.Sequence+1
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	return r.OrderedConsumer(ctx, r.Stream, config)
}

func (r *reading) consume(ctx context.Context) error {
	consumer, err := r.consumer(ctx)
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), Pause)
		defer cancel()
		_ = r.DeleteConsumer(ctx, r.Stream, consumer.CachedInfo().Name) // Failing that, it expires.
	}()
	made, bytes := consumer.CachedInfo(), max(readAhead, 2*int(r.Conn().MaxPayload()))
	var pull jetstream.PullMessagesOpt = jetstream.PullMaxBytes(bytes)
	if batch := made.Config.MaxRequestBatch; batch > 0 { // The server ignores a request for more.
		pull = jetstream.PullMaxMessages(min(batch, jetstream.DefaultMaxMessages))
	}
	messages, err := consumer.Messages(pull)
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()

	last := &jetstream.MsgMetadata{Consumer: made.Name, NumPending: made.NumPending}
	for r.Until == 0 || r.After.Sequence < r.Until {
		if r.Until > 0 && last.NumPending == 0 {
			if drained, err := r.passUnwanted(ctx); drained || err != nil {
				return err
			}
		}
		msg, err := messages.Next(jetstream.NextMaxWait(quiet))
		switch {
		case errors.Is(err, nats.ErrTimeout):
			err, last.NumPending = r.idle(ctx, consumer, last), 0
		case err == nil:
			last, err = r.take(ctx, msg, last)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reading) take(ctx context.Context, msg jetstream.Msg, last *jetstream.MsgMetadata) (*jetstream.MsgMetadata, error) {
	meta, err := msg.Metadata()
	if err != nil {
		return nil, err
	}
	if meta.Consumer != last.Consumer {
		return nil, errors.New("the consumer was reset, and the stream may be a new one")
	}
	// A jump is over other subjects, or over what rolled off ahead of a slow reader.
	// A filter makes short jumps all the time, so those are looked into once a second.
	const longJump = 1000
	if at := meta.Sequence.Stream; at > r.After.Sequence+1 && r.After != (Cursor{}) {
		if time.Since(r.refreshed) > quiet || at-r.After.Sequence > longJump || slices.Contains(r.info.Config.Subjects, r.Subject) {
			if err := r.refresh(ctx); err != nil {
				return nil, err
			}
		}
		r.skipRolledOff(at - 1)
	}
	r.step(Step{Msg: msg, At: Cursor{meta.Sequence.Stream, meta.Timestamp}})
	return meta, nil
}

// idle returns an error unless the consumer is silent because it has nothing to
// send. An ordered consumer sees a loss only when a later message comes.
func (r *reading) idle(ctx context.Context, consumer jetstream.Consumer, last *jetstream.MsgMetadata) error {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	info, err := consumer.Info(ctx)
	if err != nil {
		return err
	}
	if info.Name != last.Consumer || info.Delivered.Consumer != last.Sequence.Consumer || info.NumPending > 0 {
		return errors.New("messages were lost on the way")
	}
	if _, err := r.passUnwanted(ctx); err != nil {
		return err
	}
	return r.refresh(ctx)
}

// passUnwanted follows a consumer's word that it has nothing to send. It may be on
// a replica that lags, so the leader is asked. If that agrees, the rest of r.info
// is of other subjects, and no loss when it rolls off.
func (r *reading) passUnwanted(ctx context.Context) (drained bool, err error) {
	end := End(r.info)
	if end.Sequence > r.After.Sequence {
		newest, err := r.last(ctx, r.Stream, r.Subject)
		switch {
		case err != nil, newest.Sequence > end.Sequence: // That one is on its way.
			return false, err
		case newest.Sequence > r.After.Sequence && !newest.Time.Before(r.Since):
			return false, errors.New("the consumer's replica is behind")
		}
	} else if !r.After.Time.IsZero() {
		end = r.After
	}
	r.step(Step{At: end})
	return true, nil
}
