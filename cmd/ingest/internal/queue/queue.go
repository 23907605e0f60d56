// Package queue spreads clips over workers. JetStream does the scheduling: a job
// is a message on a work queue, which goes to another worker if it is not
// acknowledged. A key-value bucket records how each job stands, for people to read.
package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/pipeline"
)

// Queue is the queue of clips on one broker.
type Queue struct {
	js      *streams.Client
	stream  jetstream.Stream
	records *streams.Bucket
}

// Open creates the queue, with so many replicas, if it is not there.
func Open(ctx context.Context, nc *nats.Conn, replicas int) (q *Queue, err error) {
	q = new(Queue)
	if q.js, err = streams.Open(ctx, nc, replicas); err != nil {
		return nil, err
	}
	if q.stream, err = q.js.Ensure(ctx, streams.Queue); err != nil {
		return nil, err
	}
	q.records, err = q.js.Bucket(ctx, streams.Jobs)
	return q, err
}

// Submit queues the clips, to be run as p would run them, and returns how many
// it has queued.
func (q *Queue) Submit(ctx context.Context, p *pipeline.Pipeline, clips []Clip) (int, error) {
	if err := q.js.CheckCluster(); err != nil {
		return 0, err
	}
	now := time.Now().UTC()
	for i, clip := range clips {
		if err := q.submit(ctx, &job{Ticket{version, p.Options().Run, i, clip, now}, p.Description()}); err != nil {
			return i, fmt.Errorf("%s: %w", clip.Path, err)
		}
	}
	return len(clips), nil
}

// submit writes the record second, so that none waits for a job that never came.
func (q *Queue) submit(ctx context.Context, j *job) error {
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	const headerRoom = 256
	if limit := q.js.Conn().MaxPayload(); int64(len(data)+headerRoom) > limit {
		return fmt.Errorf("its settings take %d bytes and the broker accepts %d: choose fewer texture filters with `gabor pick`, or raise its max_payload", len(data), limit)
	}
	record, err := json.Marshal(j.record())
	if err != nil {
		return err
	}
	err = q.js.Store(ctx, streams.Queue, len(data), func(ctx context.Context) error {
		_, err := q.js.Publish(ctx, streams.QueueSubject, data, jetstream.WithMsgID(j.key()))
		return err
	})
	if err == nil {
		_, err = q.records.Replace(ctx, j.key(), record, 0)
	}
	if errors.Is(err, jetstream.ErrKeyRevisionMismatch) { // A worker was quicker.
		return nil
	}
	return err
}
