// Package rebank is reduce serve: it republishes messages that carry the 24
// channels, reduced by another bank.
package rebank

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/bus/streams"
)

// Options say what to reduce and how.
type Options struct {
	// Bank returns the bank for the channels of a motion model.
	Bank func(model string) (*filters.Bank, error)
	// From chooses the input. Its Save and Malformed are not the caller's to set.
	From feed.Subscription
	// Ready is called once the subscription stands.
	Ready func()
	// Skipped is told why each message counted as Malformed or Unsuited was skipped.
	Skipped func(error)
}

// Counts are of the messages that were read.
type Counts struct {
	// Reduced frames were republished.
	Reduced int64
	// Bare frames had no channels. The service's own output is not among them.
	Bare int64
	// Unsuited frames had the channels of another model than the bank's.
	Unsuited  int64
	Malformed int64
}

type service struct {
	Options
	publisher *feed.Publisher
	tracks    tracks
	banks     map[string]loaded // by model
	counts    Counts
}

type loaded struct {
	bank *filters.Bank
	err  error
}

// Serve runs until ctx ends. Its place in the input is stored only once the
// output up to there is acknowledged, so a restart loses nothing.
func Serve(ctx context.Context, nc *nats.Conn, options Options) (Counts, error) {
	publisher, err := feed.NewPublisher(ctx, nc, feed.PublisherOptions{Replicas: options.From.Replicas, Lossless: true, Patience: math.MaxInt64})
	if err != nil {
		return Counts{}, err
	}
	s := &service{Options: options, publisher: publisher, banks: map[string]loaded{}}
	err = s.serve(ctx, nc)
	if closeErr := publisher.Close(); err == nil {
		err = closeErr
	}
	return s.counts, err
}

func (s *service) serve(ctx context.Context, nc *nats.Conn) error {
	s.From.Save, s.From.Malformed = s.save, s.malformed
	subscriber, err := feed.Subscribe(ctx, nc, s.From)
	if err != nil {
		return err
	}
	if err := s.tracks.restore(subscriber.Saved()); err != nil {
		return err
	}
	s.Ready()
	return subscriber.Each(ctx, func(m *feed.Message) error { return s.handle(ctx, m) })
}

func (s *service) save(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, streams.Patience, streams.ErrUnavailable)
	defer cancel()
	if err := s.publisher.Flush(ctx); err != nil {
		return nil, err
	}
	return s.tracks.save()
}

func (s *service) malformed(err error) {
	s.counts.Malformed++
	s.Skipped(err)
}

func (s *service) bank(model string) (*filters.Bank, error) {
	const plenty = 1000
	l, ok := s.banks[model]
	if !ok {
		if len(s.banks) == plenty {
			clear(s.banks)
		}
		l.bank, l.err = s.Bank(model)
		s.banks[model] = l
	}
	return l.bank, l.err
}

func (s *service) handle(ctx context.Context, m *feed.Message) error {
	carries := slices.ContainsFunc(m.Samples, func(s feed.Sample) bool { return s.Channels != nil })
	bank, err := s.bank(m.Model)
	if err != nil && carries {
		s.counts.Unsuited++
		s.Skipped(fmt.Errorf("%s: %w", m.Source, err))
	}
	if bank == nil || bank.ID() == m.Bank {
		return nil
	}

	key := m.Track()
	track := s.tracks.get(key)
	switch {
	case len(m.Samples) > 0 && (carries || track.Carries):
		if err := reduce(m, bank); err != nil {
			s.malformed(fmt.Errorf("%s, frame %d: %w", m.Source, m.Frame, err))
			return nil
		}
		track.Carries = true
	case len(m.Samples) > 0:
		s.counts.Bare++
		s.tracks.forget(key)
		return nil
	case !track.Carries && m.Type != feed.TypeEnd:
		track.keep(m)
		return nil
	}
	if track.Carries {
		if err := s.forward(ctx, track, m, bank); err != nil {
			return err
		}
	}
	if m.Type == feed.TypeEnd {
		s.tracks.forget(key)
	}
	return nil
}

// forward publishes what the track has kept, and then m.
func (s *service) forward(ctx context.Context, track *track, m *feed.Message, bank *filters.Bank) error {
	publish := func(m *feed.Message) error {
		m.Bank, m.Frames = bank.ID(), track.Frames
		err := s.publisher.Write(ctx, m)
		if err == nil && m.Type == feed.TypeFrame {
			track.Frames++
			s.counts.Reduced++
		}
		return err
	}
	for ; len(track.Kept) > 0; track.Kept = track.Kept[1:] {
		if err := publish(track.Kept[0]); err != nil {
			return err
		}
	}
	return publish(m)
}

// reduce replaces the features, and drops the channels so that no other service
// takes the result for input.
func reduce(m *feed.Message, bank *filters.Bank) error {
	n := bank.Outputs()
	features := make([]float32, n*len(m.Samples))
	for i := range m.Samples {
		sample := &m.Samples[i]
		if len(sample.Channels) != bank.Inputs() {
			return fmt.Errorf("a sample has %d channels, not %d", len(sample.Channels), bank.Inputs())
		}
		sample.Features = features[i*n : (i+1)*n]
		bank.Apply(sample.Features, sample.Channels)
		sample.Channels = nil
	}
	if slices.ContainsFunc(features, func(f float32) bool { return math.IsInf(float64(f), 0) }) {
		return errors.New("the channels are too large")
	}
	return nil
}
