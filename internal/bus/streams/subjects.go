package streams

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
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
		info, err := Retry(ctx, c, func(ctx context.Context) (*jetstream.StreamInfo, error) {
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
func (c *Client) LastMsg(ctx context.Context, h StoredSubject) (nats.RawStreamMsg, error) {
	return c.last(ctx, h.Stream, Subject(h.Stream, h.Bank, h.Source))
}

// Purge deletes a stored subject.
func (c *Client) Purge(ctx context.Context, h StoredSubject) error {
	return c.Do(ctx, func(ctx context.Context) error {
		return c.streams[h.Stream].Purge(ctx, jetstream.WithPurgeSubject(Subject(h.Stream, h.Bank, h.Source)))
	})
}

// last returns the newest message that matches a subject, or an empty one.
func (c *Client) last(ctx context.Context, stream, subject string) (nats.RawStreamMsg, error) {
	return c.fromLeader(ctx, func(js nats.JetStreamContext, deadline nats.JSOpt) (*nats.RawStreamMsg, error) {
		return js.GetLastMsg(stream, subject, deadline)
	})
}

// Holds reports whether a stream still has the message with this sequence.
func (c *Client) Holds(ctx context.Context, stream string, sequence uint64) (bool, error) {
	if sequence == 0 {
		return false, nil
	}
	msg, err := c.fromLeader(ctx, func(js nats.JetStreamContext, deadline nats.JSOpt) (*nats.RawStreamMsg, error) {
		return js.GetMsg(stream, sequence, deadline)
	})
	return msg.Sequence > 0, err
}

// fromLeader gets a message, or an empty one if there is none, through nats.go's
// older API. The newer may ask a replica that lags.
func (c *Client) fromLeader(ctx context.Context, get func(nats.JetStreamContext, nats.JSOpt) (*nats.RawStreamMsg, error)) (found nats.RawStreamMsg, err error) {
	js, err := c.Conn().JetStream()
	if err != nil {
		return found, err
	}
	err = c.Do(ctx, func(ctx context.Context) error {
		msg, err := get(js, nats.Context(ctx))
		if err == nil {
			found = *msg
		} else if !errors.Is(err, nats.ErrMsgNotFound) {
			return err
		}
		return nil
	})
	return found, err
}
