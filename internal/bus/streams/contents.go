package streams

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// Holding is what is stored of one source through one bank.
type Holding struct {
	Stream, Bank, Source string
	Messages             uint64
}

// Holdings lists what is stored, by source, and returns its size in bytes.
func (s *Store) Holdings(ctx context.Context) (holdings []Holding, bytes uint64, err error) {
	for _, name := range []string{Clips, Live} {
		info, err := onStream(ctx, s, name, func(ctx context.Context, stream jetstream.Stream) (*jetstream.StreamInfo, error) {
			return stream.Info(ctx, jetstream.WithSubjectFilter(Subject(name, "*", "*")))
		})
		if err != nil {
			return nil, 0, err
		}
		bytes += info.State.Bytes
		for subject, messages := range info.State.Subjects {
			tokens := strings.Split(subject, ".")
			holdings = append(holdings, Holding{name, tokens[3], tokens[4], messages})
		}
	}
	slices.SortFunc(holdings, func(a, b Holding) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Bank, b.Bank), cmp.Compare(a.Stream, b.Stream))
	})
	return holdings, bytes, nil
}

// Last returns the newest message of a holding.
func (s *Store) Last(ctx context.Context, h Holding) (*jetstream.RawStreamMsg, error) {
	return onStream(ctx, s, h.Stream, func(ctx context.Context, stream jetstream.Stream) (*jetstream.RawStreamMsg, error) {
		return stream.GetLastMsgForSubject(ctx, Subject(h.Stream, h.Bank, h.Source))
	})
}

// Remove deletes a holding.
func (s *Store) Remove(ctx context.Context, h Holding) error {
	_, err := onStream(ctx, s, h.Stream, func(ctx context.Context, stream jetstream.Stream) (any, error) {
		return nil, stream.Purge(ctx, jetstream.WithPurgeSubject(Subject(h.Stream, h.Bank, h.Source)))
	})
	return err
}

func onStream[T any](ctx context.Context, s *Store, name string, request func(context.Context, jetstream.Stream) (T, error)) (T, error) {
	return Retry(ctx, func(ctx context.Context) (T, error) { return request(ctx, s.streams[name]) })
}

// State returns the extent of Clips or Live as it was when the Store was opened.
func (s *Store) State(name string) jetstream.StreamState { return s.streams[name].CachedInfo().State }
