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
	header feed.Message // what all of its messages share
}

// Run runs one job to its end.
func (p *Pipeline) Run(ctx context.Context, job Job, sink Sink) Result {
	r := &run{Pipeline: p, workspace: p.workspaces.Get().(*workspace), job: job, header: p.header(job)}
	defer p.workspaces.Put(r.workspace)
	return p.Relay(ctx, job, sink, r.stream)
}

func (p *Pipeline) header(job Job) feed.Message {
	return feed.Message{
		Schema: feed.SchemaVersion, Source: job.Source, Run: p.options.Run, Live: job.Live,
		Bank: p.description.BankID, Model: p.description.ModelID, ContextBank: p.description.ContextID,
	}
}

// Producer passes the frame messages of a run to write, from one goroutine at a time.
// It returns nil if the source was whole, and soon after ctx ends.
type Producer func(ctx context.Context, write func(*feed.Message) error) error

// Relay is Run for frames that are analysed elsewhere, such as in another process. It
// writes the start, the producer's frames and the end. It does not open or watch the job.
func (p *Pipeline) Relay(ctx context.Context, job Job, sink Sink, produce Producer) (result Result) {
	began := time.Now()
	producing, stopProducing := context.WithCancel(ctx)
	defer stopProducing()
	writing, stopWriting := outlast(producing, grace)
	defer stopWriting()

	start, end := p.header(job), p.header(job)
	start.Type, start.Path, start.Texture = feed.TypeStart, job.Path, p.options.Texture.ID()
	start.HasChannels = p.options.Channels
	err := sink.Write(writing, &start)
	if err == nil {
		err = produce(producing, func(m *feed.Message) error {
			err := sink.Write(writing, m)
			if err == nil {
				result.Frames++
				result.Samples += len(m.Samples)
			}
			return err
		})
	}
	if err != nil && ctx.Err() != nil {
		err = errInterrupted
	}
	if result.Status, result.Err = statusOf(err), err; result.Status == feed.Failed {
		stopProducing() // a sink that has failed gets no more than the grace period
	}

	end.Type, end.Frames, end.Status = feed.TypeEnd, result.Frames, result.Status
	if err != nil {
		end.Error = err.Error()
	}
	if err := sink.Write(writing, &end); err != nil && result.Status != feed.Failed {
		result.Status, result.Err = feed.Failed, err
	}
	result.Elapsed = time.Since(began)
	return result
}

// outlast returns a context that is cancelled the given time after parent is.
func outlast(parent context.Context, delay time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(delay, cancel) })
	return ctx, func() { stop(); cancel() }
}

func statusOf(err error) feed.Status {
	switch {
	case err == nil:
		return feed.Complete
	case errors.Is(err, errInterrupted):
		return feed.Interrupted
	case errors.Is(err, picture.ErrDamaged):
		return feed.Damaged
	}
	return feed.Failed
}

// stream runs the stages until the source ends or one of them fails. The source's
// own ending does not stop the later stages, which finish what was read.
func (r *run) stream(ctx context.Context, write func(*feed.Message) error) error {
	source, err := r.job.Open(ctx)
	if err != nil {
		return err
	}
	free, shrunk, analysed := make(chan *slot, depth), make(chan *slot, depth), make(chan *slot, depth)
	slots := r.slots[:]
	if r.job.Live || r.keepsPixels() {
		slots = slots[:depth/2]
	}
	for i := range slots {
		free <- &slots[i]
	}
	stages, reading := errgroup.WithContext(ctx)
	stages.Go(func() error { defer close(analysed); return r.analyse(shrunk, analysed) })
	stages.Go(func() error {
		for s := range analysed {
			if s.wanted {
				if err := write(&s.message); err != nil {
					return err
				}
			}
			free <- s
		}
		return nil
	})
	ended := r.read(reading, source, free, shrunk)
	close(shrunk)

	failed := stages.Wait()
	closed := source.Close() // last, as a source may own the frames' memory
	if isEnd(ended) {
		ended = nil
	}
	return cmp.Or(failed, closed, ended)
}
