package queue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/pipeline"
)

// How long a request for a job stands, and so how long an idle worker takes to
// stop: on a signal, or on finding the queue empty.
const (
	fetchWait      = time.Second
	untilEmptyWait = 50 * time.Millisecond
)

// Publisher stores the messages of one try.
type Publisher interface {
	pipeline.Sink
	io.Closer
}

// Worker says how to work. Every field is needed.
type Worker struct {
	Name  string
	Roots Roots
	// Open decodes a file that lies under the Roots, for an analysis with those options.
	Open func(ctx context.Context, path string, options pipeline.Options) (pipeline.Source, error)
	// Publisher is called for each try, since one that has failed stays so.
	Publisher func(context.Context) (Publisher, error)
	// Jobs is how many clips to run at a time.
	Jobs int
	// Tries is how often a clip may fail, or kill its worker, before it is set aside.
	Tries int
	// Lease is how long after a worker's last sign of life its clip goes to another.
	// The worker that started last sets it for all.
	Lease time.Duration
	// Stall is how long a clip may give no frame before the try fails.
	Stall time.Duration
	// UntilEmpty stops when no clip is waiting or running anywhere.
	UntilEmpty bool
	// Report is told how each try ended, and Warn of trouble that the worker rides
	// out. Several goroutines call them.
	Report func(Record)
	Warn   func(error)
}

type worker struct {
	Worker
	*Queue
	consumer jetstream.Consumer

	mu     sync.Mutex
	latest *pipeline.Pipeline // A run's clips share their settings, and so their buffers.
}

// Work takes clips until ctx ends, and then gives back those in hand. It stops
// with an error if the broker's store is full.
func (q *Queue) Work(ctx context.Context, options Worker) (err error) {
	w := &worker{Worker: options, Queue: q}
	w.consumer, err = streams.Retry(ctx, q.js, func(ctx context.Context) (jetstream.Consumer, error) {
		return q.stream.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{
			Durable: "workers", AckPolicy: jetstream.AckExplicitPolicy, AckWait: w.Lease, MaxAckPending: -1, MaxWaiting: 1 << 16,
		})
	})
	if err != nil {
		return fmt.Errorf("joining the workers: %w", err)
	}
	slots, ctx := errgroup.WithContext(ctx)
	for range w.Jobs {
		slots.Go(func() error { return w.serve(ctx) })
	}
	return slots.Wait()
}

// serve runs one clip after another.
func (w *worker) serve(ctx context.Context) error {
	var lastWarned time.Time
	for empty := false; !empty && ctx.Err() == nil; {
		began := time.Now()
		err := streams.Forever(ctx, func() (err error) {
			switch empty, err = w.step(ctx); {
			case err == nil || ctx.Err() != nil:
			case errors.Is(err, streams.ErrFull), errors.Is(err, feed.ErrNewerSchema), errors.Is(err, nats.ErrConnectionClosed),
				errors.Is(err, nats.ErrPermissionViolation), errors.Is(err, streams.ErrOldCluster),
				w.UntilEmpty && time.Since(began) > streams.Patience:
				return backoff.Permanent(err)
			case time.Since(lastWarned) > streams.Patience:
				lastWarned = time.Now()
				w.Warn(err)
			}
			return err
		})
		if err != nil && ctx.Err() == nil {
			return err
		}
	}
	return nil
}

// step runs the next job if there is one, and reports whether UntilEmpty is met.
func (w *worker) step(ctx context.Context) (empty bool, err error) {
	wait := fetchWait
	if w.UntilEmpty {
		wait = untilEmptyWait
		if empty, err := w.empty(ctx); empty || err != nil {
			return empty, err
		}
	}
	// The request is not cancelled with ctx: a job sent in answer to an abandoned
	// one would lie unread until its lease ran out.
	msg, err := w.consumer.Next(jetstream.FetchMaxWait(wait))
	switch {
	case err == nil && ctx.Err() != nil:
		return false, msg.Nak()
	case err == nil:
		return false, w.take(ctx, msg)
	case errors.Is(err, nats.ErrTimeout):
		// A request that is denied gets no answer either.
		if denied := w.js.Conn().LastError(); errors.Is(denied, nats.ErrPermissionViolation) {
			return false, denied
		}
		return false, nil
	}
	return false, fmt.Errorf("asking for a clip: %w", err)
}

func (w *worker) empty(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, streams.Timeout)
	defer cancel()
	stream, err := w.js.Stream(ctx, streams.Queue)
	if err != nil {
		return false, fmt.Errorf("the queue: %w", err)
	}
	return stream.CachedInfo().State.Msgs == 0, nil
}

func (w *worker) pipeline(j *job) (*pipeline.Pipeline, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.latest == nil || w.latest.Options().Run != j.Run {
		p, err := j.Settings.Pipeline(j.Run)
		if err != nil {
			return nil, err
		}
		w.latest = p
	}
	return w.latest, nil
}
