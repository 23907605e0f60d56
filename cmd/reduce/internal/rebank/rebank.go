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
	counts    Counts
}

// Serve runs until ctx ends. Its checkpoint in the input is stored only once the
// output up to there is acknowledged, so a restart loses nothing.
func Serve(ctx context.Context, nc *nats.Conn, options Options) (Counts, error) {
	publisher, err := feed.NewPublisher(ctx, nc, feed.PublisherOptions{Replicas: options.From.Replicas, Lossless: true, Patience: math.MaxInt64})
	if err != nil {
		return Counts{}, err
	}
	s := &service{Options: options, publisher: publisher}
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
	if s.tracks, err = restoreTracks(subscriber.Saved()); err != nil {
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

func (s *service) handle(ctx context.Context, m *feed.Message) error {
	carries := slices.ContainsFunc(m.Samples, func(s feed.Sample) bool { return s.Channels != nil })
	bank, err := s.Bank(m.Model)
	switch {
	case err != nil && carries:
		s.counts.Unsuited++
		s.Skipped(fmt.Errorf("%s: %w", m.Source, err))
	case err == nil && bank.ID() != m.Bank:
		return s.republish(ctx, m, bank, carries)
	}
	return nil
}

func (s *service) republish(ctx context.Context, m *feed.Message, bank *filters.Bank, carries bool) error {
	key := m.Track()
	track := s.tracks.get(key)
	if m.Type == feed.TypeEnd && m.Status == feed.Complete && track.Frames < m.Frames {
		m.Status, m.Error = feed.Damaged, fmt.Sprintf("%d frames could not be read or reduced", m.Frames-track.Frames)
	}
	bare := len(m.Samples) > 0 && !carries && !track.Open
	track.trim()
	if bare {
		s.counts.Bare++
	} else if err := reduce(m, bank); err != nil {
		s.malformed(fmt.Errorf("%s, frame %d: %w", m.Source, m.Frame, err))
		return nil
	}
	err := track.Pass(m, carries || m.HasChannels, func(m *feed.Message) error {
		m.Bank, m.Frames, m.HasChannels = bank.ID(), track.Frames, false
		err := s.publisher.Write(ctx, m)
		if err == nil && m.Type == feed.TypeFrame {
			track.Frames++
			s.counts.Reduced++
		}
		return err
	})
	if err == nil && (bare || m.Type == feed.TypeEnd) {
		s.tracks.Remove(key)
	}
	return err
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
