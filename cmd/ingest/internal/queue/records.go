package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

// State is how a job stands.
type State string

// A job goes back from Running to Queued when a try fails or its worker stops.
const (
	Queued  State = "queued"
	Running State = "running"
	Done    State = "done"
	Damaged State = "damaged" // what could be read was published
	Failed  State = "failed"  // set aside
)

// Final reports whether the job has left the queue.
func (s State) Final() bool { return s != Queued && s != Running }

// Record says how a job stands.
type Record struct {
	Ticket
	State State `json:"state"`
	// Tries counts those that have begun, but for any that a worker gave back.
	Tries int `json:"tries"`
	// Frames is how far the latest try has got.
	Frames int    `json:"frames"`
	Worker string `json:"worker,omitempty"`
	// Error is why the latest try failed, or what was damaged.
	Error   string    `json:"error,omitempty"`
	Updated time.Time `json:"updated"`
}

func (t Ticket) record() Record {
	return Record{Ticket: t, State: Queued, Updated: t.Submitted}
}

// load returns the job's record, which submit may not have written yet.
func (q *Queue) load(ctx context.Context, t Ticket) (Record, uint64, error) {
	record := t.record()
	data, revision, err := q.records.Latest(ctx, record.key())
	if err == nil && len(data) > 0 {
		err = decode(data, &record)
	}
	return record, revision, err
}

// save stores a record, unless the job is settled: a worker that was given up
// for dead may still be writing.
func (q *Queue) save(ctx context.Context, record Record) error {
	record.Updated = time.Now().UTC()
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	for {
		stored, revision, err := q.load(ctx, record.Ticket)
		if err != nil || stored.State.Final() {
			return err
		}
		_, err = q.records.Replace(ctx, record.key(), data, revision)
		if !errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
			return err
		}
	}
}

// Records returns the jobs of a run, or of all if run is empty, as submitted.
func (q *Queue) Records(ctx context.Context, run string) ([]Record, error) {
	byKey, err := streams.Retry(ctx, q.js, func(context.Context) (map[string]Record, error) { return q.read(ctx) })
	maps.DeleteFunc(byKey, func(_ string, r Record) bool { return run != "" && r.Run != run })
	return slices.SortedFunc(maps.Values(byKey), func(a, b Record) int {
		return cmp.Or(a.Submitted.Compare(b.Submitted), cmp.Compare(a.Run, b.Run), cmp.Compare(a.Index, b.Index))
	}), err
}

// read takes the whole bucket, for as long as entries keep coming. A job may
// change, and so come twice, meanwhile.
func (q *Queue) read(ctx context.Context) (map[string]Record, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silence := time.AfterFunc(streams.Timeout, cancel)
	defer silence.Stop()

	watcher, err := q.records.WatchAll(ctx, jetstream.IgnoreDeletes())
	if err != nil {
		return nil, err
	}
	byKey := map[string]Record{}
	for entry := range watcher.Updates() {
		if entry == nil {
			return byKey, nil
		}
		var record Record
		if err := decode(entry.Value(), &record); err != nil {
			return nil, backoff.Permanent(fmt.Errorf("job %s: %w", entry.Key(), err))
		}
		byKey[entry.Key()] = record
		silence.Reset(streams.Timeout)
	}
	return nil, errors.New("the list of jobs broke off")
}

// Wait is Records, once none of the jobs is waiting or running.
func (q *Queue) Wait(ctx context.Context, run string) ([]Record, error) {
	for {
		began := time.Now()
		records, err := q.Records(ctx, run)
		if err != nil || !slices.ContainsFunc(records, func(r Record) bool { return !r.State.Final() }) {
			return records, err
		}
		select {
		case <-time.After(streams.Pause + 20*min(time.Since(began), time.Second)): // A long list is read less often.
		case <-ctx.Done():
			return nil, errors.New("interrupted before the clips had finished")
		}
	}
}

// Forget removes those of the records whose jobs have left the queue.
func (q *Queue) Forget(ctx context.Context, records []Record) error {
	stream, err := q.js.Ensure(ctx, streams.Jobs)
	for _, record := range records {
		if err == nil && record.State.Final() {
			// The bucket's own Delete would leave a marker, and needs room to store it.
			err = q.js.Do(ctx, func(ctx context.Context) error {
				return stream.Purge(ctx, jetstream.WithPurgeSubject(q.records.Subject(record.key())))
			})
		}
	}
	return err
}
