package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

// sender stores what is in an outbox, from a goroutine of its own. Nothing else of
// a Publisher touches the connection, whose lock a frozen broker holds for seconds.
type sender struct {
	*outbox
	client *streams.Client
	stream string
	// patience is how long the broker may be silent. A lossy outbox never gives up.
	patience time.Duration

	js     jetstream.JetStream // with pending messages of its own
	ready  bool                // the stream is thought to be there
	credit int64               // bytes that may be sent before the stream's room is looked at
	denied map[string]loss     // by subject
}

func (s *sender) run(ctx context.Context) (err error) {
	// Without a timeout, a message that the server fails to write waits for ever.
	if s.js, err = jetstream.New(s.client.Conn(), jetstream.WithPublishAsyncTimeout(streams.Timeout)); err != nil {
		return err
	}
	defer s.js.CleanupPublisher()
	s.denied = map[string]loss{}
	for {
		if err := s.gather(ctx); err != nil {
			return err
		}
		for more := true; more; {
			var batch []*outgoing
			batch, more = s.batch()
			if err := s.deliver(ctx, batch); err != nil {
				return err
			}
		}
	}
}

// deliver sends the batch, and then what is left of it, until nothing is.
func (s *sender) deliver(ctx context.Context, batch []*outgoing) error {
	s.keepRoom(ctx, batch)
	lastHeard := time.Now()
	return streams.Forever(ctx, func() (err error) {
		for len(batch) > 0 && (err == nil || s.client.MadeRoom(ctx, s.stream, len(batch[0].Data), err)) {
			before := len(batch)
			err = s.send(ctx, batch)
			if batch = slices.DeleteFunc(batch, func(m *outgoing) bool { return m.done }); len(batch) < before {
				lastHeard = time.Now()
			}
			s.settle(err, nil)
		}
		// A stream that has gone is silent, if a core subscriber listens on the subject.
		s.ready = s.ready && !errors.Is(err, jetstream.ErrNoStreamResponse) && !errors.Is(err, jetstream.ErrAsyncPublishTimeout)
		switch {
		case err == nil || s.lossy:
			return err
		case streams.Final(err) != nil:
			return backoff.Permanent(streams.Final(err))
		case time.Since(lastHeard) > s.patience:
			return backoff.Permanent(fmt.Errorf("the broker has acknowledged nothing for %v (%w): it is down or out of reach, or its disk is full", s.patience, err))
		}
		return err
	})
}

// keepRoom has the stream of clips grow before it is full. A sender uses only a
// little of the room that it saw, since others are filling it too.
func (s *sender) keepRoom(ctx context.Context, batch []*outgoing) {
	if s.stream != streams.Clips {
		return
	}
	bytes := 0
	for _, m := range batch {
		bytes += len(m.Data)
	}
	if s.credit -= int64(bytes); s.credit < 0 {
		ctx, cancel := context.WithTimeout(ctx, streams.Timeout)
		defer cancel()
		const most = 4 << 20
		free, ours := s.client.KeepRoom(ctx, s.stream, bytes)
		if s.credit = most; ours {
			s.credit = min(free/8, most)
		}
	}
}

// send makes one attempt, marks the messages that are done, and returns the first
// error of those that are not. Without an error, the rest can be sent at once.
func (s *sender) send(ctx context.Context, batch []*outgoing) error {
	if err := s.prepare(ctx); err != nil {
		return err
	}
	subjects := make([]string, len(batch))
	for i, m := range batch {
		subjects[i] = m.Subject
	}
	watched, stop := streams.WatchDenials(ctx, s.js.Conn(), func(subject string) bool { return slices.Contains(subjects, subject) })
	defer stop()
	futures, errs := make([]jetstream.PubAckFuture, len(batch)), make([]error, len(batch))
	for i, m := range batch {
		if denied, ok := s.denied[m.Subject]; ok && time.Since(denied.time) < lossMemory {
			errs[i] = denied.err
		} else {
			futures[i], errs[i] = s.js.PublishMsgAsync(m.Msg, jetstream.WithRetryAttempts(0))
		}
	}
	// One wake-up for the batch is cheaper than one for each message.
	select {
	case <-s.js.PublishAsyncComplete():
	case <-watched.Done():
		s.js.CleanupPublisher()
	}
	var first error
	for i, m := range batch {
		if futures[i] != nil {
			errs[i] = s.outcome(ctx, m, futures[i], context.Cause(watched))
		}
		if s.lossy && streams.Refused(errs[i]) { // It must not hold up the others.
			m.done, m.refusal = true, errs[i]
		} else {
			first = cmp.Or(first, errs[i])
		}
	}
	return first
}

// prepare makes sure of the stream, at first and after any sign that it has gone.
func (s *sender) prepare(ctx context.Context) error {
	if s.js.Conn().IsReconnecting() {
		return nats.ErrDisconnected
	}
	if !s.ready {
		ctx, cancel := context.WithTimeout(ctx, streams.Timeout)
		defer cancel()
		if _, err := s.client.Ensure(ctx, s.stream); err != nil {
			return err
		}
		s.ready = true
	}
	return nil
}

func (s *sender) outcome(ctx context.Context, m *outgoing, future jetstream.PubAckFuture, interruption error) error {
	select {
	case ack := <-future.Ok():
		if ack.Duplicate {
			return s.checkDuplicate(ctx, m, ack)
		}
		m.done = true
		return nil
	case err := <-future.Err():
		denial, ok := errors.AsType[*streams.Denial](interruption)
		switch {
		case !ok:
			return err
		case denial.Subject != m.Subject:
			return nil // The wait was cut short for another's sake.
		}
		s.denied[m.Subject] = loss{denial, time.Now()}
		return denial
	}
}

// checkDuplicate looks for the message that the server says it has. It remembers
// ids for minutes after `reduce remove`, so a message that has gone gets a new one.
func (s *sender) checkDuplicate(ctx context.Context, m *outgoing, ack *jetstream.PubAck) (err error) {
	if m.done, err = s.client.Holds(ctx, s.stream, ack.Sequence); err == nil && !m.done {
		m.Header.Set(jetstream.MsgIDHeader, m.Header.Get(jetstream.MsgIDHeader)+"+")
	}
	return err
}
