package pipeline

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/picture"
)

// grace is how long the sink has, after cancellation or a failure, to take the rest.
const grace = 2 * time.Second

var errInterrupted = errors.New("interrupted")

// run is one Job in progress.
type run struct {
	*Pipeline
	*workspace
	job    Job
	sink   Sink
	header feed.Message // what all of its messages share
	result Result
}

// Run runs one job to its end.
func (p *Pipeline) Run(ctx context.Context, job Job, sink Sink) Result {
	began := time.Now()
	r := &run{Pipeline: p, workspace: p.workspaces.Get().(*workspace), job: job, sink: sink, header: feed.Message{
		Schema: feed.SchemaVersion, Source: job.Source, Run: p.options.Run, Live: job.Live, Bank: p.bank, Model: p.model,
	}}
	defer p.workspaces.Put(r.workspace)

	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	writing, stopWriting := outlast(reading, grace)
	defer stopWriting()

	start := r.header
	start.Type, start.Path, start.Texture = feed.TypeStart, job.Path, p.options.Texture.ID()
	err := sink.Write(writing, &start)
	if err == nil {
		err = r.stream(reading, writing, stopReading)
	}
	if err != nil && ctx.Err() != nil {
		err = errInterrupted
	}
	r.conclude(err)
	if r.result.Status == feed.Failed {
		stopReading() // a sink that has failed gets no more than the grace period
	}

	end := r.header
	end.Type, end.Frames, end.Status = feed.TypeEnd, r.result.Frames, r.result.Status
	if r.result.Err != nil {
		end.Error = r.result.Err.Error()
	}
	if err := sink.Write(writing, &end); err != nil && r.result.Status != feed.Failed {
		r.result.Status, r.result.Err = feed.Failed, err
	}
	r.result.Elapsed = time.Since(began)
	return r.result
}

// outlast returns a context that is cancelled the given time after parent is.
func outlast(parent context.Context, delay time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(delay, cancel) })
	return ctx, func() { stop(); cancel() }
}

func (r *run) conclude(err error) {
	r.result.Err = err
	switch {
	case err == nil:
		r.result.Status = feed.Complete
	case errors.Is(err, errInterrupted):
		r.result.Status = feed.Interrupted
	case errors.Is(err, picture.ErrDamaged):
		r.result.Status = feed.Damaged
	default:
		r.result.Status = feed.Failed
	}
}

// stream runs the stages until the source ends or one of them fails. The source's
// own ending does not stop the later stages, which finish what was read.
func (r *run) stream(reading, writing context.Context, stopReading func()) error {
	source, err := r.job.Open(reading)
	if err != nil {
		return err
	}
	free, shrunk, analysed := make(chan *slot, depth), make(chan *slot, depth), make(chan *slot, depth)
	for i := range r.slots {
		free <- &r.slots[i]
	}

	var stages errgroup.Group
	stage := func(work func() error) {
		stages.Go(func() error {
			err := work()
			if err != nil {
				stopReading()
			}
			return err
		})
	}
	stage(func() error { defer close(analysed); return r.analyse(shrunk, analysed) })
	stage(func() error { return r.write(writing, analysed, free) })
	ended := r.read(reading, source, free, shrunk)
	close(shrunk)

	failed := stages.Wait()
	closed := source.Close() // last, as a source may own the frames' memory
	if isEnd(ended) {
		ended = nil
	}
	return cmp.Or(failed, closed, ended)
}

func (r *run) write(ctx context.Context, analysed <-chan *slot, free chan<- *slot) error {
	for s := range analysed {
		if s.wanted {
			if err := r.sink.Write(ctx, &s.message); err != nil {
				return err
			}
			r.result.Frames++
			r.result.Samples += len(s.message.Samples)
		}
		free <- s
	}
	return nil
}
