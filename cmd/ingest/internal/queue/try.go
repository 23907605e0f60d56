package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/pipeline"
)

const (
	// retryDelay, times the tries so far, lets a passing fault pass.
	retryDelay = time.Second
	// stopWait is how long a clip that is told to stop may take to do so.
	stopWait = 2 * time.Second
)

// try is one worker's attempt at one job.
//
// Every try publishes under the same run, from the first frame, and subscribers
// drop the repeats. So only the try that settles the job may publish an end.
type try struct {
	*worker
	msg       jetstream.Msg
	job       job
	record    Record
	publisher Publisher

	frames    atomic.Int64
	brokerErr error
}

// take deals with one job. An error is the broker's, and never the clip's.
func (w *worker) take(ctx context.Context, msg jetstream.Msg) (err error) {
	t := &try{worker: w, msg: msg}
	if err := decode(msg.Data(), &t.job); errors.Is(err, feed.ErrNewerSchema) {
		return errors.Join(err, msg.Nak())
	} else if err != nil || feed.SafeName(t.job.Source) != t.job.Source || !validRun(t.job.Run) {
		w.Warn(errors.New("dropped a message on the queue that is not a job"))
		return msg.Ack()
	}
	if t.record, _, err = w.load(ctx, t.job.Ticket); err != nil {
		return errors.Join(err, msg.Nak())
	}
	if t.record.State.Final() { // Its worker died just before acknowledging it.
		return t.js.Do(ctx, msg.DoubleAck)
	}
	if t.publisher, err = w.Publisher(ctx); err != nil {
		return errors.Join(err, msg.Nak())
	}
	defer t.publisher.Close()

	before := t.record
	result := t.run(ctx)
	if t.brokerErr != nil || result.Status == feed.Interrupted {
		return t.giveBack(ctx, before)
	}
	return t.settle(context.WithoutCancel(ctx), result)
}

func validRun(run string) bool {
	return run != "" && strings.Trim(run, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

func (t *try) run(ctx context.Context) pipeline.Result {
	if t.record.State == Running {
		t.record.Error = fmt.Sprintf("worker %s died or hung while reading it", t.record.Worker)
	}
	if t.record.Tries >= t.Tries {
		return t.fail(ctx, errors.New(t.record.Error))
	}
	// The try is counted first, in case the clip kills the worker.
	t.record.State, t.record.Worker, t.record.Frames = Running, t.Name, 0
	t.record.Tries++
	if t.brokerErr = t.save(ctx, t.record); t.brokerErr != nil {
		return pipeline.Result{}
	}
	p, err := t.pipeline(&t.job)
	if err != nil {
		return t.fail(ctx, err)
	}

	return t.analyse(ctx, p)
}

// analyse leaves a clip behind if it stalls. A read from a dead network mount
// cannot be cancelled, and must not keep the worker's slot.
func (t *try) analyse(ctx context.Context, p *pipeline.Pipeline) (result pipeline.Result) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var writing sync.Mutex
	sink := pipeline.SinkFunc(func(_ context.Context, m *feed.Message) error {
		writing.Lock()
		defer writing.Unlock()
		if err := running.Err(); err != nil {
			return err
		}
		return t.Write(running, m)
	})
	ended := make(chan pipeline.Result, 1)
	go func() {
		ended <- p.Run(running, pipeline.Job{Source: t.job.Source, Path: t.job.Path, Open: t.open}, sink)
		stop()
	}()
	t.renew(running)
	stalled := running.Err() == nil
	stop()
	select {
	case result = <-ended:
	case <-time.After(stopWait):
	}

	writing.Lock()
	defer writing.Unlock()
	switch {
	case stalled:
		t.record.Frames = int(t.frames.Load())
		return t.fail(ctx, fmt.Errorf("it gave no frame for %v", t.Stall))
	case ctx.Err() != nil && result.Status != feed.Complete:
		return pipeline.Result{Status: feed.Interrupted}
	}
	return result
}

func (t *try) open(ctx context.Context) (pipeline.Source, error) {
	path, err := t.Roots.resolve(t.job.Path)
	if err != nil {
		return nil, err
	}
	return t.Open(ctx, path, t.job.Settings.Options)
}

// fail tells subscribers of a failure that the pipeline had no part in.
func (t *try) fail(ctx context.Context, cause error) pipeline.Result {
	start := feed.Message{Type: feed.TypeStart, Source: t.job.Source, Run: t.job.Run, Bank: t.job.Settings.BankID, Model: t.job.Settings.ModelID, Path: t.job.Path}
	end := start
	end.Type, end.Frames, end.Status, end.Error = feed.TypeEnd, t.record.Frames, feed.Failed, cause.Error()
	t.brokerErr = cmp.Or(t.Write(ctx, &start), t.Write(ctx, &end))
	return pipeline.Result{Status: feed.Failed, Err: cause, Frames: t.record.Frames}
}

// Write makes a try a pipeline.Sink.
func (t *try) Write(ctx context.Context, m *feed.Message) error {
	if t.brokerErr != nil || m.Type == feed.TypeEnd && !t.settledBy(m.Status) {
		return t.brokerErr
	}
	if m.Type == feed.TypeFrame {
		t.frames.Add(1)
	}
	t.brokerErr = t.publisher.Write(ctx, m)
	return t.brokerErr
}

func (t *try) settledBy(status feed.Status) bool {
	return status == feed.Complete || status == feed.Damaged || status == feed.Failed && t.record.Tries >= t.Tries
}

// renew keeps the job from other workers, and its record current, until ctx ends
// or the clip stalls. Errors can pass: at worst the clip is read twice.
func (t *try) renew(ctx context.Context) {
	const longest = time.Second // whatever lease another worker has set since
	record := t.record
	whileMoving(ctx, min(t.Lease/4, longest), t.Stall, &t.frames, func(frames int) {
		_ = t.msg.InProgress()
		if frames != record.Frames {
			record.Frames = frames
			saving, cancel := context.WithTimeout(ctx, longest)
			defer cancel()
			_ = t.save(saving, record)
		}
	})
}

// whileMoving calls tick at intervals, until ctx ends or the count has stood
// still for as long as stall.
func whileMoving(ctx context.Context, interval, stall time.Duration, count *atomic.Int64, tick func(count int)) {
	for last, moved := count.Load(), time.Now(); time.Since(moved) < stall; tick(int(last)) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		if now := count.Load(); now != last {
			last, moved = now, time.Now()
		}
	}
}

// giveBack returns the job, and the try, when the clip was not at fault. If that
// fails, the lease does the same.
func (t *try) giveBack(ctx context.Context, before Record) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	before.State, before.Error = Queued, t.record.Error
	_ = t.save(ctx, before)
	_ = t.msg.Nak()
	_ = t.js.Conn().FlushWithContext(ctx)
	if t.brokerErr != nil {
		return fmt.Errorf("%s: %w", t.job.Path, t.brokerErr)
	}
	return nil
}

func (t *try) settle(ctx context.Context, result pipeline.Result) error {
	t.record.State, t.record.Frames, t.record.Error = Queued, result.Frames, ""
	if result.Err != nil {
		t.record.Error = result.Err.Error()
	}
	if t.settledBy(result.Status) {
		t.record.State = map[feed.Status]State{feed.Complete: Done, feed.Damaged: Damaged, feed.Failed: Failed}[result.Status]
	}
	if err := t.save(ctx, t.record); err != nil {
		return err
	}
	t.Report(t.record)
	if !t.record.State.Final() {
		return t.msg.NakWithDelay(time.Duration(t.record.Tries) * retryDelay)
	}
	return t.js.Do(ctx, t.msg.DoubleAck)
}
