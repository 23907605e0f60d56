package feed

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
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
)

var errClosed = errors.New("the publisher is closed")

type outgoing struct {
	*nats.Msg
	kind Type
}

// outbox holds the messages for one stream until they are acknowledged.
type outbox struct {
	limit    int                                             // bytes
	patience time.Duration                                   // 0 never gives up
	linger   time.Duration                                   // wait before sending a small batch
	repair   func(context.Context) (jetstream.Stream, error) // if set, recreates a stream that has gone

	js      jetstream.JetStream
	stop    context.CancelCauseFunc
	done    chan struct{}
	arrived wake.Signal // there is something to send
	urgent  wake.Signal // and lingering would keep somebody waiting

	mu      sync.Mutex
	queue   []outgoing
	bytes   int
	acked   int64
	err     error
	changed chan struct{} // closed and replaced when acked or err changes
}

func (o *outbox) open(nc *nats.Conn) (err error) {
	// Without a timeout, a message that the server fails to write waits for ever.
	o.js, err = jetstream.New(nc, jetstream.WithPublishAsyncTimeout(streams.Timeout))
	if err != nil {
		return err
	}
	o.arrived, o.urgent = wake.New(), wake.New()
	o.done, o.changed = make(chan struct{}), make(chan struct{})
	ctx, stop := context.WithCancelCause(context.Background())
	o.stop = stop
	go func() {
		defer close(o.done)
		o.settle(0, o.run(ctx))
		o.js.CleanupPublisher()
	}()
	return nil
}

func (o *outbox) close() {
	o.stop(errClosed)
	<-o.done
}

// add returns the count of acknowledged messages at which l will be among them.
func (o *outbox) add(l outgoing) (ticket int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue = append(o.queue, l)
	o.bytes += len(l.Data)
	o.arrived.Notify()
	if len(o.queue) == batchMessages {
		o.urgent.Notify()
	}
	return o.acked + int64(len(o.queue))
}

func (o *outbox) counts() (added, acked int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.acked + int64(len(o.queue)), o.acked
}

func (o *outbox) full() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.bytes >= o.limit
}

func (o *outbox) waitForRoom(ctx context.Context) error {
	return o.wait(ctx, func() bool { return o.err == nil && o.bytes < o.limit })
}

func (o *outbox) waitFor(ctx context.Context, ticket int64) error {
	return o.wait(ctx, func() bool { return o.acked >= ticket })
}

func (o *outbox) flush(ctx context.Context) error {
	added, _ := o.counts()
	return o.waitFor(ctx, added)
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

// settle takes n acknowledged messages off the queue, and records a final error.
func (o *outbox) settle(n int, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, l := range o.queue[:n] {
		o.bytes -= len(l.Data)
	}
	clear(o.queue[:n])
	o.queue, o.acked, o.err = o.queue[n:], o.acked+int64(n), err
	close(o.changed)
	o.changed = make(chan struct{})
}

// batch returns the head of the queue. A resend can be stored after later
// messages of its batch, so a start closes a batch and an end opens one: a
// source's frames are always stored between the two.
func (o *outbox) batch() (batch []outgoing, more bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, bytes := 0, 0
	for _, l := range o.queue {
		if n > 0 && (l.kind == TypeEnd || o.queue[n-1].kind == TypeStart || n == batchMessages || bytes >= batchBytes) {
			break
		}
		n, bytes = n+1, bytes+len(l.Data)
	}
	return o.queue[:n:n], n < len(o.queue)
}

func (o *outbox) run(ctx context.Context) error {
	for {
		select {
		case <-o.arrived:
		case <-ctx.Done():
			return errClosed
		}
		if o.linger > 0 {
			select {
			case <-o.urgent:
			case <-time.After(o.linger):
			}
		}
		for more := true; more; {
			var batch []outgoing
			batch, more = o.batch()
			if err := o.deliver(ctx, batch); err != nil {
				return err
			}
		}
	}
}

// deliver sends the batch, and again from its first unacknowledged message, until
// all of it is stored.
func (o *outbox) deliver(ctx context.Context, batch []outgoing) error {
	lastHeard := time.Now()
	return streams.Forever(ctx, func() error {
		acked, err := o.send(ctx, batch)
		if acked > 0 {
			batch, lastHeard = batch[acked:], time.Now()
			o.settle(acked, nil)
		}
		switch {
		case o.repair != nil && errors.Is(err, jetstream.ErrNoStreamResponse):
			_, _ = o.repair(ctx) // The next attempt shows whether it worked.
		case err == nil || o.patience == 0:
		case streams.Final(err) != nil:
			return backoff.Permanent(streams.Final(err))
		case time.Since(lastHeard) > o.patience:
			return backoff.Permanent(fmt.Errorf("the broker has acknowledged nothing for %v (%w); if it is up, its disk may be full: %s", o.patience, err, streams.MakeRoom))
		}
		return err
	})
}

// send returns how many messages were acknowledged before the first that was not.
func (o *outbox) send(ctx context.Context, batch []outgoing) (acked int, err error) {
	if nc := o.js.Conn(); nc.IsReconnecting() {
		return 0, nats.ErrDisconnected
	}
	futures := make([]jetstream.PubAckFuture, 0, len(batch))
	for _, l := range batch {
		future, sendErr := o.js.PublishMsgAsync(l.Msg, jetstream.WithRetryAttempts(0))
		if err = sendErr; err != nil {
			break
		}
		futures = append(futures, future)
	}
	// One wake-up for the batch is cheaper than one for each message.
	select {
	case <-o.js.PublishAsyncComplete():
	case <-ctx.Done():
		return 0, errClosed
	}
	for i, future := range futures {
		select {
		case <-future.Ok():
		case err := <-future.Err():
			return i, err
		}
	}
	return len(futures), err
}
