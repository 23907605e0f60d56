package streams

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// StoredSubject is what is stored of one source through one bank.
type StoredSubject struct {
	Stream, Bank, Source string
	Messages             uint64
}

// Subjects lists what is stored, by source, and returns its size in bytes.
func (c *Client) Subjects(ctx context.Context) (subjects []StoredSubject, bytes uint64, err error) {
	for _, name := range []string{Clips, Live} {
		info, err := Retry(ctx, func(ctx context.Context) (*jetstream.StreamInfo, error) {
			return c.streams[name].Info(ctx, jetstream.WithSubjectFilter(Subject(name, "*", "*")))
		})
		if err != nil {
			return nil, 0, err
		}
		bytes += info.State.Bytes
		for subject, messages := range info.State.Subjects {
			tokens := strings.Split(subject, ".")
			subjects = append(subjects, StoredSubject{name, tokens[3], tokens[4], messages})
		}
	}
	slices.SortFunc(subjects, func(a, b StoredSubject) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Bank, b.Bank), cmp.Compare(a.Stream, b.Stream))
	})
	return subjects, bytes, nil
}

// LastMsg returns the newest message of a stored subject.
func (c *Client) LastMsg(ctx context.Context, h StoredSubject) (*jetstream.RawStreamMsg, error) {
	return Retry(ctx, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return c.streams[h.Stream].GetLastMsgForSubject(ctx, Subject(h.Stream, h.Bank, h.Source))
	})
}

// Purge deletes a stored subject.
func (c *Client) Purge(ctx context.Context, h StoredSubject) error {
	return Do(ctx, func(ctx context.Context) error {
		return c.streams[h.Stream].Purge(ctx, jetstream.WithPurgeSubject(Subject(h.Stream, h.Bank, h.Source)))
	})
}

// State returns the extent of Clips or Live as it was when the Client was opened.
func (c *Client) State(name string) jetstream.StreamState { return c.streams[name].CachedInfo().State }
