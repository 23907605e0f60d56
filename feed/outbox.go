package feed

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/bus/wake"
)

const (
	// A batch is sent together and acknowledged before the next is sent.
	batchMessages = 512
	batchBytes    = 1 << 20
	// clipLinger lets a clip's frames gather. Waking the broker for each costs
	// several times what storing it does.
	clipLinger = 50 * time.Millisecond
	// overdue is how long a message may await acknowledgement before that is a problem.
	overdue = 2 * time.Second
	// lossMemory is how long a loss stays a problem although later messages are stored.
	lossMemory = 5 * time.Second
)

var (
	errClosed     = errors.New("the publisher is closed")
	errOverdue    = errors.New("the broker is away, or too slow to acknowledge messages")
	errBufferFull = errors.New("messages were dropped while the broker was away or too slow")
)

type outgoing struct {
	*nats.Msg
	source string
	kind   Type
	track  *published // nil for a topic's value
	queued time.Time
	// done is set once it is stored or, with refusal, never will be.
	done    bool
	refusal error
}

// loss is the latest message of a source that will not be stored.
type loss struct {
	err  error
	time time.Time
}

// outbox holds the messages for one stream until its sender has dealt with them.
type outbox struct {
	limit   int  // bytes
	lossy   bool // The limit is then for each source, and nobody waits for room.
	linger  time.Duration
	ordered bool // A resend may not be stored after a later message of its subject.

	arrived wake.Signal // there is something to send
	urgent  wake.Signal // and lingering would keep somebody waiting

	mu               sync.Mutex
	queue            []*outgoing
	bytes            map[string]int // by account
	settled, refused int64
	losses           map[string]loss // by source
	trouble          error           // why the latest attempt failed
	err              error           // why there will be no other
	changed          chan struct{}   // closed and replaced when settled or err changes
}

func newOutbox(limit int, lossy bool) *outbox {
	return &outbox{
		limit: limit, lossy: lossy, arrived: wake.New(), urgent: wake.New(),
		bytes: map[string]int{}, losses: map[string]loss{}, changed: make(chan struct{}),
	}
}

// account names what a source's bytes count against.
func (o *outbox) account(source string) string {
	if o.lossy {
		return source
	}
	return ""
}

// add returns the count of settled messages at which m will be among them.
func (o *outbox) add(m *outgoing) (ticket int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	m.queued = time.Now()
	o.queue = append(o.queue, m)
	o.bytes[o.account(m.source)] += len(m.Data)
	o.arrived.Notify()
	if len(o.queue) == batchMessages {
		o.urgent.Notify()
	}
	return o.settled + int64(len(o.queue))
}

func (o *outbox) stats() PublisherStats {
	o.mu.Lock()
	defer o.mu.Unlock()
	return PublisherStats{Acknowledged: o.settled - o.refused, Unacknowledged: int64(len(o.queue)), Dropped: o.refused}
}

// admit waits for room or, in a lossy outbox, returns errBufferFull if there is none.
func (o *outbox) admit(ctx context.Context, source string) error {
	if !o.lossy {
		return o.wait(ctx, func() bool { return o.err == nil && o.bytes[""] < o.limit })
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.bytes[source] < o.limit {
		return nil
	}
	o.losses[source] = loss{errBufferFull, time.Now()}
	return errBufferFull
}

// problem is Publisher.Problem for one stream.
func (o *outbox) problem(source string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if err := cmp.Or(o.err, streams.Final(o.trouble)); err != nil {
		return err
	}
	if len(o.queue) == 0 || time.Since(o.queue[0].queued) < overdue {
		return o.losses[source].err
	}
	if _, said := errors.AsType[*jetstream.APIError](o.trouble); said {
		return o.trouble
	}
	return errOverdue
}

func (o *outbox) waitFor(ctx context.Context, ticket int64) error {
	return o.wait(ctx, func() bool { return o.settled >= ticket })
}

func (o *outbox) flush(ctx context.Context) error {
	stats := o.stats()
	return o.waitFor(ctx, stats.Acknowledged+stats.Unacknowledged+stats.Dropped)
}

// wait returns once ready, which is called under the lock, holds.
func (o *outbox) wait(ctx context.Context, ready func() bool) error {
	for {
		o.mu.Lock()
		ok, err, changed := ready(), o.err, o.changed
		o.mu.Unlock()
		if ok {
			return nil
		}
		if err != nil {
			return err
		}
		o.urgent.Notify()
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// settle takes what is done off the head of the queue, and records how the latest
// attempt went and any final error.
func (o *outbox) settle(trouble, final error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for ; len(o.queue) > 0 && o.queue[0].done; o.queue[0], o.queue = nil, o.queue[1:] {
		m := o.queue[0]
		account := o.account(m.source)
		if o.bytes[account] -= len(m.Data); o.bytes[account] == 0 {
			delete(o.bytes, account)
		}
		o.settled++
		if m.refusal != nil {
			if o.refused++; m.track != nil {
				m.track.refused.Add(1)
			}
			o.losses[m.source] = loss{m.refusal, time.Now()}
		} else if l, ok := o.losses[m.source]; ok && time.Since(l.time) > lossMemory {
			delete(o.losses, m.source)
		}
	}
	o.trouble, o.err = trouble, final
	close(o.changed)
	o.changed = make(chan struct{})
}

// gather waits until there is something to send.
func (o *outbox) gather(ctx context.Context) error {
	select {
	case <-o.arrived:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if o.linger > 0 {
		select {
		case <-o.urgent:
		case <-time.After(o.linger):
		}
	}
	return nil
}

// batch returns the head of the queue. A resend can be stored after later
// messages of its batch, so a start closes a batch and an end opens one: a
// source's frames are always stored between the two.
func (o *outbox) batch() (batch []*outgoing, more bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, bytes := 0, 0
	for _, m := range o.queue {
		if n > 0 && (m.kind == TypeEnd || o.queue[n-1].kind == TypeStart || n == batchMessages || bytes >= batchBytes) ||
			o.ordered && slices.ContainsFunc(o.queue[:n], func(earlier *outgoing) bool { return earlier.source == m.source }) {
			break
		}
		n, bytes = n+1, bytes+len(m.Data)
	}
	return slices.Clone(o.queue[:n]), n < len(o.queue)
}
