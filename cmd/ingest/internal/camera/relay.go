package camera

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/pipeline"
)

const (
	// queueLength is how many frames may wait for a slow sink: about two seconds.
	queueLength = 64
	// grace is how long the sink has to take the rest once the run is over.
	grace = 2 * time.Second
)

var (
	errFinished    = errors.New("the duration is over")
	errInterrupted = errors.New("interrupted")
)

// relay joins the frames of successive connections into one run, and passes them to
// the sink without ever making the camera wait.
type relay struct {
	sink    pipeline.Sink
	header  feed.Message
	monitor *monitor
	stop    context.CancelCauseFunc

	start, end float64   // the stretch to keep, in seconds
	epoch      time.Time // of the first frame, or else of the start of the run

	last        *feed.Message // of any connection
	connected   time.Time     // zero between connections
	firstNumber int           // what this connection's numbers and times are counted from
	firstTime   float64
	gap         bool // the last frame did not fit in the queue

	queue       chan *feed.Message
	writing     context.Context
	stopWriting context.CancelFunc
	written     chan pipeline.Result
}

func startRelay(ctx context.Context, stop context.CancelCauseFunc, sink pipeline.Sink, header feed.Message, spec Spec, monitor *monitor) *relay {
	r := &relay{
		sink: sink, header: header, monitor: monitor, stop: stop,
		start: spec.Options.Start.Seconds(), end: math.Inf(1), epoch: time.Now(),
		queue: make(chan *feed.Message, queueLength), written: make(chan pipeline.Result, 1),
	}
	if spec.Options.Duration > 0 {
		r.end = r.start + spec.Options.Duration.Seconds()
	}
	r.writing, r.stopWriting = context.WithCancel(context.WithoutCancel(ctx))
	header.Type, header.Path, header.Texture = feed.TypeStart, spec.Address.String(), spec.Options.Texture.ID()
	r.queue <- &header
	go r.write()
	return r
}

// offer takes a frame that is numbered and timed within its own connection.
func (r *relay) offer(m *feed.Message) {
	if r.connected.IsZero() {
		r.connect(m)
	}
	m.Source, m.Run, m.Frame, m.Time = r.header.Source, r.header.Run, m.Frame+r.firstNumber, m.Time+r.firstTime
	r.last = m
	r.monitor.frame(m)
	switch {
	case m.Time >= r.end:
		r.stop(errFinished)
	case m.Time < r.start:
	case len(r.queue) == cap(r.queue):
		r.monitor.drop()
		r.gap = true
	default:
		if r.gap && !slices.Contains(m.Flags, feed.FlagGap) {
			m.Flags = append(m.Flags, feed.FlagGap)
		}
		r.gap = false
		r.queue <- m
	}
}

func (r *relay) connect(first *feed.Message) {
	r.connected = time.Now()
	if r.last == nil {
		r.epoch, r.firstTime = r.connected, -first.Time
		return
	}
	const least = 0.001 // the wall clock may have been set back
	r.firstNumber = r.last.Frame + 1
	r.firstTime = r.last.Time + max(first.Wall.Sub(r.last.Wall).Seconds(), least) - first.Time
	first.Flags = []feed.Flag{feed.FlagReconnect}
	if first.Width != r.last.Width || first.Height != r.last.Height {
		first.Flags = append(first.Flags, feed.FlagResize)
	}
	r.monitor.reconnect()
}

// disconnect returns how long the connection gave frames for.
func (r *relay) disconnect() (lasted time.Duration) {
	if !r.connected.IsZero() {
		lasted = time.Since(r.connected)
	}
	r.connected = time.Time{}
	return lasted
}

func (r *relay) overdue() bool { return time.Since(r.epoch).Seconds() > r.end }

func (r *relay) write() {
	var result pipeline.Result
	for m := range r.queue {
		if result.Err != nil {
			continue
		}
		if result.Err = r.sink.Write(r.writing, m); result.Err != nil {
			r.stop(result.Err)
		} else if m.Type == feed.TypeFrame {
			result.Frames++
			result.Samples += len(m.Samples)
			r.monitor.written(m)
		}
	}
	r.written <- result
}

// finish writes what is queued, then the end message.
func (r *relay) finish(cause error) pipeline.Result {
	defer r.stopWriting()
	defer time.AfterFunc(grace, r.stopWriting).Stop()
	close(r.queue)
	result := <-r.written
	switch lost := errors.Is(cause, picture.ErrDamaged); {
	case result.Err != nil:
		result.Status = feed.Failed
	case errors.Is(cause, errFinished):
		result.Status = feed.Complete
	case lost && result.Frames > 0:
		result.Status, result.Err = feed.Damaged, cause
	case lost:
		result.Status, result.Err = feed.Failed, cause
	default:
		result.Status, result.Err = feed.Interrupted, errInterrupted
	}

	end := r.header
	end.Type, end.Frames, end.Status = feed.TypeEnd, result.Frames, result.Status
	if result.Err != nil {
		end.Error = result.Err.Error()
	}
	if err := r.sink.Write(r.writing, &end); err != nil && result.Status != feed.Failed {
		result.Status, result.Err = feed.Failed, err
	}
	return result
}
