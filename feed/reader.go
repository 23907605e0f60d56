package feed

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

const (
	// readAhead is how many bytes the server may send before they are asked for.
	readAhead = 4 << 20
	// quiet is how long a stream is silent before the reader asks whether it should be.
	quiet = time.Second
)

var errLost = errors.New("messages were lost on the way")

// event is what a reader tells its Subscriber. Without a message or an error, it
// only says how far the stream has been read.
type event struct {
	stream *reader
	stored
	malformed error
	// drained says that the stream holds nothing further.
	drained bool
}

// reader reads one stream in order through consumers of its own, which cost the
// server no acknowledgements. After any trouble it makes a new one where it stopped.
type reader struct {
	js      jetstream.JetStream
	name    string
	subject string
	wants   func(subject string) bool
	since   time.Time // where to begin, if at is nowhere
	until   uint64    // if set, stop after this sequence or when drained
	at      mark
	spoiled map[string]bool // subjects whose latest message was malformed
}

func (r *reader) run(ctx context.Context, events chan<- event) error {
	lastHeard := time.Now()
	for ctx.Err() == nil {
		before := r.at
		err := r.consume(ctx, events)
		if err == nil {
			break
		}
		if r.at != before {
			lastHeard = time.Now()
		}
		if errors.Is(err, nats.ErrConnectionClosed) || r.until > 0 && time.Since(lastHeard) > streams.Patience {
			return fmt.Errorf("reading %s: %w", r.name, err)
		}
		streams.Sleep(ctx, streams.Pause)
	}
	return nil
}

// subscribe makes a consumer that begins after r.at.
func (r *reader) subscribe(ctx context.Context) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, streams.Timeout)
	defer cancel()
	stream, err := r.js.Stream(ctx, r.name)
	if err != nil {
		return nil, err
	}
	// A stream that was deleted and made again counts from 1 once more.
	if state := stream.CachedInfo().State; r.at.Sequence > 0 && (state.Msgs == 0 || state.FirstTime.After(r.at.Time)) {
		r.at.Sequence = max(state.FirstSeq, 1) - 1
	}
	config := jetstream.ConsumerConfig{
		FilterSubject: r.subject, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: r.at.Sequence + 1,
		AckPolicy: jetstream.AckNonePolicy, Replicas: 1, MemoryStorage: true, InactiveThreshold: 30 * time.Second,
	}
	if r.at.Sequence == 0 && !r.since.IsZero() {
		config.DeliverPolicy, config.OptStartSeq, config.OptStartTime = jetstream.DeliverByStartTimePolicy, 0, &r.since
	}
	return stream.CreateConsumer(ctx, config)
}

// unsubscribe does not wait long, since the server removes an idle consumer anyway.
func (r *reader) unsubscribe(ctx context.Context, consumer string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), streams.Pause)
	defer cancel()
	_ = r.js.DeleteConsumer(ctx, r.name, consumer)
}

// consume reads through one consumer, and returns nil when there is no more to do.
func (r *reader) consume(ctx context.Context, events chan<- event) error {
	consumer, err := r.subscribe(ctx)
	if err != nil {
		return err
	}
	defer r.unsubscribe(ctx, consumer.CachedInfo().Name)
	send := func(e event) (more bool) {
		e.stream = r
		select {
		case events <- e:
			return r.until == 0 || !e.drained && r.at.Sequence < r.until
		case <-ctx.Done():
			return false
		}
	}
	if info := consumer.CachedInfo(); info.NumPending == 0 && !send(event{stored: stored{at: r.at}, drained: true}) {
		return nil
	}
	messages, err := consumer.Messages(jetstream.PullMaxBytes(max(readAhead, 2*int(r.js.Conn().MaxPayload()))))
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()

	for received := uint64(0); ; {
		e := event{stored: stored{at: r.at}, drained: true}
		msg, err := messages.Next(jetstream.NextMaxWait(quiet))
		switch {
		case errors.Is(err, nats.ErrTimeout):
			err = checkDrained(ctx, consumer, received)
		case err == nil:
			received++
			e, err = r.read(msg, received)
		}
		if err != nil {
			return err
		}
		if !send(e) {
			return nil
		}
	}
}

func checkDrained(ctx context.Context, consumer jetstream.Consumer, received uint64) error {
	ctx, cancel := context.WithTimeout(ctx, streams.Timeout)
	defer cancel()
	info, err := consumer.Info(ctx)
	if err == nil && (info.Delivered.Consumer != received || info.NumPending > 0) {
		return errLost
	}
	return err
}

func (r *reader) read(msg jetstream.Msg, received uint64) (event, error) {
	meta, err := msg.Metadata()
	if err != nil {
		return event{}, err
	}
	if meta.Sequence.Consumer != received {
		return event{}, errLost
	}
	r.at = mark{meta.Sequence.Stream, meta.Timestamp}
	e := event{stored: stored{at: r.at}, drained: meta.NumPending == 0}
	if !r.wants(msg.Subject()) {
		return e, nil
	}
	if e.Message, err = Decode(msg.Data()); err != nil {
		e.malformed = fmt.Errorf("%s, message %d: %w", msg.Subject(), r.at.Sequence, err)
		r.spoiled[msg.Subject()] = true
		return e, nil
	}
	e.Live = r.name == streams.Live
	e.after = e.Message.after(msg.Headers())
	if r.spoiled[msg.Subject()] { // That may have been the frame before, so do not wait for it.
		delete(r.spoiled, msg.Subject())
		e.after = atStart
	}
	return e, nil
}
