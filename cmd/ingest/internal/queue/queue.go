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

const (
	streamName = "KINESIX_QUEUE"
	subject    = "kinesix.queue.clips"
	bucketName = "KINESIX_JOBS"
)

// Queue is the queue of clips on one broker.
type Queue struct {
	js      *streams.Client
	stream  jetstream.Stream
	records jetstream.KeyValue
}

// Open creates the queue, with so many replicas, if it is not there.
func Open(ctx context.Context, nc *nats.Conn, replicas int) (q *Queue, err error) {
	q = new(Queue)
	if q.js, err = streams.Open(ctx, nc, replicas); err != nil {
		return nil, err
	}
	q.stream, err = q.js.Ensure(ctx, jetstream.StreamConfig{
		Name: streamName, Description: "Kinesix: clips waiting for a worker",
		Subjects: []string{subject}, Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew,
	})
	if err != nil {
		return nil, err
	}
	q.records, err = q.js.Bucket(ctx, bucketName, "Kinesix: how each queued clip stands")
	return q, err
}

// Submit queues the clips, to be run as p would run them, and returns how many
// it has queued.
func (q *Queue) Submit(ctx context.Context, p *pipeline.Pipeline, clips []Clip) (int, error) {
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
	return streams.Do(ctx, func(ctx context.Context) error {
		if _, err := q.js.Publish(ctx, subject, data, jetstream.WithMsgID(j.key())); err != nil {
			return err
		}
		_, err := q.records.Update(ctx, j.key(), record, 0)
		if errors.Is(err, jetstream.ErrKeyRevisionMismatch) { // A worker was quicker.
			return nil
		}
		return err
	})
}
