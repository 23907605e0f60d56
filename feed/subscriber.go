package feed

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

// saveInterval is how often a busy durable subscriber stores its checkpoint.
const saveInterval = 250 * time.Millisecond

// ErrStop from a handler makes Each return nil. The message counts as handled.
var ErrStop = errors.New("stop reading")

// Subscriber delivers each track's messages once and in order, whatever repeats
// and late resends the broker holds. Subscribers do not affect each other.
type Subscriber struct {
	options    Subscription
	js         *streams.Client
	readers    []*reader
	checkpoint *checkpoint // nil unless durable
	changed    bool        // since the checkpoint was stored
}

// Subscribe fixes where reading begins, creating the streams if they are not
// there. It starts nothing, so there is nothing to close.
func Subscribe(ctx context.Context, nc *nats.Conn, options Subscription) (*Subscriber, error) {
	if err := options.prepare(); err != nil {
		return nil, err
	}
	js, err := streams.Open(ctx, nc, options.Replicas)
	if err != nil {
		return nil, err
	}
	s := &Subscriber{options: options, js: js}
	if options.Durable != "" {
		if s.checkpoint, err = loadCheckpoint(ctx, js, &options); err != nil {
			return nil, err
		}
	}
	for _, name := range []string{streams.Clips, streams.Live} {
		s.readers = append(s.readers, s.newReader(name))
	}
	// Storing the checkpoint now claims the name, and keeps what comes before the first message.
	s.changed = true
	return s, s.save(ctx, nil)
}

func (s *Subscriber) newReader(stream string) *reader {
	o := &s.options
	r := &reader{sorter: newSorter(o.replays(stream) && o.Since.IsZero(), o.Lost), Range: o.part(s.js.Info(stream), o.subject(stream))}
	if s.checkpoint != nil {
		s.checkpoint.restore(r)
	}
	return r
}

// Saved returns the state that Subscription.Save gave when the checkpoint was last
// stored, or nil.
func (s *Subscriber) Saved() []byte {
	if s.checkpoint == nil {
		return nil
	}
	return s.checkpoint.State
}

// Each calls handle with one message at a time, which is handle's to keep. It
// rides out restarts of the broker. It returns nil when ctx ends, at ErrStop or
// as StopAtEnd asks. Any other error from handle is returned, and a durable
// subscriber gets that message again next time. Call Each once.
func (s *Subscriber) Each(ctx context.Context, handle func(*Message) error) error {
	running, stop := context.WithCancel(ctx)
	defer stop()

	deliveries := make(chan delivery, 64)
	readers, readersCtx := errgroup.WithContext(running)
	for _, r := range s.readers {
		r.deliver = func(m *Message) error {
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
		part := r.Range
		readers.Go(func() error { return r.read(readersCtx, s.js, part, s.options.filter(), deliveries) })
	}
	readErr := make(chan error, 1)
	go func() {
		readErr <- readers.Wait()
		close(deliveries)
	}()

	err := s.dispatch(running, deliveries)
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

func (s *Subscriber) dispatch(ctx context.Context, deliveries <-chan delivery) error {
	tick := time.NewTicker(saveInterval)
	defer tick.Stop()
	for {
		select {
		case d, ok := <-deliveries:
			if !ok {
				return s.finish(ctx)
			}
			if err := s.take(d); err != nil {
				return err
			}
		case <-tick.C:
			// While the broker is away the checkpoint can wait.
			if err := s.save(ctx, s.options.Save); err != nil && !errors.Is(err, streams.ErrUnavailable) {
				return err
			}
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Subscriber) take(d delivery) error {
	s.changed = s.changed || d.at != d.from.After || len(d.from.waiting) > 0
	switch {
	case d.lost != nil:
		s.options.Lost(d.lost)
	case d.malformed != nil:
		s.options.Malformed(d.malformed)
	case d.Message != nil && (s.options.Run == "" || d.Run == s.options.Run):
		if err := d.from.add(d.stored); err != nil {
			return err
		}
	}
	return d.from.advance(d.at)
}

// finish delivers what StopAtEnd leaves waiting for a missing frame, unless a
// durable subscriber can go on waiting next time.
func (s *Subscriber) finish(ctx context.Context) error {
	if s.checkpoint != nil || ctx.Err() != nil {
		return ctx.Err()
	}
	for _, r := range s.readers {
		for key := range r.waiting {
			if err := r.release(key, true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Subscriber) save(ctx context.Context, state func(context.Context) ([]byte, error)) (err error) {
	if s.checkpoint == nil || !s.changed {
		return nil
	}
	if state != nil {
		if s.checkpoint.State, err = state(ctx); err != nil {
			return err
		}
	}
	for _, r := range s.readers {
		s.checkpoint.record(r)
	}
	if err := s.checkpoint.store(ctx); err != nil {
		return err
	}
	s.changed = false
	return nil
}
