package feed

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

// saveInterval is how often a busy durable subscriber stores its place.
const saveInterval = 250 * time.Millisecond

// ErrStop from a handler makes Each return nil. The message counts as handled.
var ErrStop = errors.New("stop reading")

// Subscriber delivers each track's messages once and in order, whatever repeats
// and late resends the broker holds. Subscribers do not affect each other.
type Subscriber struct {
	options Subscription
	streams map[*reader]*reading
	place   *place // nil unless durable
	changed bool   // since the place was stored
}

// reading is what the Subscriber has made of one stream.
type reading struct {
	*sorter
	handled mark
	// handledAt is when that was, on our clock; it is kept only while messages are held.
	handledAt time.Time
}

// Subscribe fixes where reading begins, creating the streams if they are not
// there. It starts nothing, so there is nothing to close.
func Subscribe(ctx context.Context, nc *nats.Conn, options Subscription) (*Subscriber, error) {
	if err := options.Shard.check(); err != nil {
		return nil, err
	}
	if options.Malformed == nil {
		options.Malformed = func(err error) { slog.Warn("feed: skipped a message", "error", err) }
	}
	js, err := streams.Open(ctx, nc, options.Replicas)
	if err != nil {
		return nil, err
	}
	s := &Subscriber{options: options, streams: map[*reader]*reading{}}
	if options.Durable != "" {
		if s.place, err = loadPlace(ctx, js, options.Durable, options.Shard); err != nil {
			return nil, err
		}
	}
	for _, name := range []string{streams.Clips, streams.Live} {
		s.addStream(js, name, js.State(name))
	}
	// Storing the place now claims the name, and keeps what comes before the first message.
	s.changed = true
	return s, s.save(ctx, nil)
}

func (s *Subscriber) addStream(js jetstream.JetStream, name string, now jetstream.StreamState) {
	o := &s.options
	r := &reader{js: js, name: name, subject: o.subject(name), wants: o.filter(), since: o.Since, spoiled: map[string]bool{}}
	state := &reading{sorter: newSorter(o.Replay && o.Since.IsZero())}
	if !o.Replay && o.Since.IsZero() {
		r.at = mark{now.LastSeq, now.LastTime}
	}
	if s.place != nil {
		s.place.restore(r, state.sorter)
	}
	if o.StopAtEnd {
		r.until = max(now.LastSeq, 1)
	}
	state.handled = r.at
	s.streams[r] = state
}

// Saved returns the state that Subscription.Save gave when the place was last
// stored, or nil.
func (s *Subscriber) Saved() []byte {
	if s.place == nil {
		return nil
	}
	return s.place.State
}

// Each calls handle with one message at a time, which is handle's to keep. It
// rides out restarts of the broker. It returns nil when ctx ends, at ErrStop or
// as StopAtEnd asks. Any other error from handle is returned, and a durable
// subscriber gets that message again next time. Call Each once.
func (s *Subscriber) Each(ctx context.Context, handle func(*Message) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()

	events := make(chan event, 64)
	readers, readersCtx := errgroup.WithContext(running)
	for r, state := range s.streams {
		state.deliver = func(m *Message) error {
			if err := running.Err(); err != nil {
				return err
			}
			err := handle(m)
			if errors.Is(err, ErrStop) {
				stop()
				return nil
			}
			return err
		}
		readers.Go(func() error { return r.run(readersCtx, events) })
	}
	readErr := make(chan error, 1)
	go func() {
		readErr <- readers.Wait()
		close(events)
	}()

	err := s.dispatch(running, events)
	if running.Err() != nil && errors.Is(err, running.Err()) {
		err = nil
	}
	stop()
	err = errors.Join(err, <-readErr)
	if saveErr := s.save(context.WithoutCancel(ctx), s.options.Save); err == nil {
		return saveErr
	}
	return err
}

func (s *Subscriber) dispatch(ctx context.Context, events <-chan event) error {
	tick := time.NewTicker(saveInterval)
	defer tick.Stop()
	for {
		select {
		case e, ok := <-events:
			if !ok {
				return s.finish(ctx)
			}
			if err := s.take(e); err != nil {
				return err
			}
		case <-tick.C:
			// While the broker is away the place can wait.
			if err := s.save(ctx, s.options.Save); err != nil && !errors.Is(err, streams.ErrUnavailable) {
				return err
			}
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Subscriber) take(e event) error {
	state := s.streams[e.stream]
	moved := e.at != state.handled
	s.changed = s.changed || moved
	switch {
	case e.malformed != nil:
		s.options.Malformed(e.malformed)
	case e.Message != nil && (s.options.Run == "" || e.Run == s.options.Run):
		if err := state.add(e.stored); err != nil {
			return err
		}
	}
	state.handled = e.at
	if len(state.held) == 0 {
		return nil
	}

	// The stream's clock is that of its last message, and runs on while it is drained.
	s.changed = true
	if moved {
		state.handledAt = time.Now()
	}
	return state.expire(e.at.Time.Add(time.Since(state.handledAt)))
}

// finish delivers what StopAtEnd leaves waiting for a missing frame, unless a
// durable subscriber can go on waiting next time.
func (s *Subscriber) finish(ctx context.Context) error {
	if s.place != nil || ctx.Err() != nil {
		return ctx.Err()
	}
	for _, state := range s.streams {
		for key := range state.held {
			if err := state.release(key, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Subscriber) save(ctx context.Context, state func(context.Context) ([]byte, error)) (err error) {
	if s.place == nil || !s.changed {
		return nil
	}
	if state != nil {
		if s.place.State, err = state(ctx); err != nil {
			return err
		}
	}
	for r, state := range s.streams {
		s.place.record(r, state)
	}
	if err := s.place.store(ctx); err != nil {
		return err
	}
	s.changed = false
	return nil
}
