package camera

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/kinesix/kinesix/cmd/ingest/internal/address"
	"github.com/kinesix/kinesix/events"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/saliency"
	"github.com/kinesix/kinesix/video"
)

const (
	// stallAfter is how long a connected camera may give no frame.
	stallAfter = 8 * time.Second
	// hungAfter is how long a child may take to connect or to fail.
	hungAfter = video.OpenTimeout + stallAfter

	firstDelay, longestDelay = 75 * time.Millisecond, 3750 * time.Millisecond
	// A connection that lasts for steady starts the back-off afresh.
	steady = time.Second

	// A child is replaced now and then, so that nothing which OpenCV or the C allocator
	// holds on to can build up over months.
	attemptsPerChild = 25

	// reportInterval is how soon a change of state is logged and announced.
	reportInterval = 250 * time.Millisecond

	exitWait = 200 * time.Millisecond
)

var errStalled = fmt.Errorf("no frame for %v", stallAfter)

// Spec describes a camera.
type Spec struct {
	// Name may be any text. Messages carry Source, which by default is its feed.SafeName.
	Name, Source string
	Address      address.Address
	Settings     Settings
	// Options are as for a clip. With a Duration, the run ends by itself.
	Options pipeline.Options
	// Events are for whoever takes the frames. The camera only carries them.
	Events events.Options
	// Log, if set, gets a line for each change of state or of error.
	Log *slog.Logger
}

// Camera supervises one live source.
type Camera struct {
	spec     Spec
	source   string
	pipeline *pipeline.Pipeline
	setup    []byte

	monitor monitor
	viewers chan chan<- []byte // each waits for one picture
	child   *process
}

// New checks the options and loads the bank.
func New(spec Spec) (*Camera, error) {
	p, err := pipeline.New(spec.Options)
	if err != nil {
		return nil, err
	}
	opening, err := spec.Settings.Options(spec.Address)
	if err != nil {
		return nil, err
	}
	c := &Camera{spec: spec, source: cmp.Or(spec.Source, feed.SafeName(spec.Name)), pipeline: p, viewers: make(chan chan<- []byte)}
	analysis := p.Description()
	c.monitor.start(spec.Log, Status{Name: spec.Name, Source: c.source, Run: analysis.Run, Address: spec.Address.String(), Bank: analysis.BankID})
	analysis.Start, analysis.Duration = 0, 0 // the supervisor applies these, across connections
	c.setup, err = json.Marshal(setup{spec.Address.Reveal(), opening, analysis})
	return c, err
}

// Analysis returns the camera's settings, with its masks and regions.
func (c *Camera) Analysis() saliency.Config { return c.spec.Options.Config.Analysis }

// Events returns what counts as an event at this camera.
func (c *Camera) Events() events.Options { return c.spec.Events }

// Same reports whether two cameras would do the very same work.
func (c *Camera) Same(other *Camera) bool {
	return c.spec.Name == other.spec.Name && c.source == other.source && c.spec.Events == other.spec.Events && bytes.Equal(c.setup, other.setup)
}

// Store is a sink that accepts frames before they are stored, such as a *feed.Publisher.
type Store interface {
	// Problem says, without blocking, why a source's frames are not being stored, if they are not.
	Problem(source string) error
}

// Run writes one start message, frames, and an end message. It goes on, whatever the
// camera does, until ctx ends, the sink fails or the Duration is over. Given a
// connection, it also publishes the camera's status there. Call it once.
func (c *Camera) Run(ctx context.Context, sink pipeline.Sink, nc *nats.Conn) pipeline.Result {
	if store, ok := sink.(Store); ok {
		c.monitor.update(func() { c.monitor.notStored = store.Problem })
	}
	announced := make(chan struct{})
	go func() { defer close(announced); c.announce(nc) }()
	result := c.pipeline.Relay(ctx, pipeline.Job{Source: c.source, Path: c.spec.Address.String(), Live: true}, sink, c.produce)
	c.monitor.disconnect(Stopped, result.Err)
	select {
	case <-announced:
	case <-time.After(exitWait): // a frozen broker blocks a publish
	}
	return result
}

// produce is the camera's pipeline.Producer. The sink has a goroutine of its own, so
// that it never makes the camera wait.
func (c *Camera) produce(ctx context.Context, write func(*feed.Message) error) error {
	out := newTimeline(c.source, c.pipeline.Options(), &c.monitor)
	writer, ctx := errgroup.WithContext(ctx)
	writer.Go(func() error {
		for m := range out.queue {
			if err := write(m); err != nil {
				return err
			}
			c.monitor.written(m)
		}
		return nil
	})
	ended := c.supervise(ctx, out)
	c.stopChild()
	close(out.queue)
	return cmp.Or(writer.Wait(), ended, out.missing())
}

// supervise connects again and again, until ctx ends or the Duration is over.
func (c *Camera) supervise(ctx context.Context, out *timeline) error {
	// Delays vary by a third either way, so cameras that failed together return apart.
	delays := &backoff.ExponentialBackOff{InitialInterval: firstDelay, MaxInterval: longestDelay, Multiplier: 2, RandomizationFactor: 1.0 / 3}
	attempts := 0
	_, err := backoff.Retry(ctx, func() (none struct{}, err error) {
		if err = c.attempt(ctx, out); err == nil || ctx.Err() != nil {
			return none, err
		}
		if attempts++; attempts%attemptsPerChild == 0 {
			c.stopChild()
		}
		if out.disconnect() >= steady {
			delays.Reset()
		}
		if errors.Is(err, errStalled) {
			c.monitor.disconnect(Stalled, err)
		} else {
			c.monitor.disconnect(Down, err)
		}
		switch {
		case errors.Is(err, video.ErrNotLive):
		case !out.overdue():
			return none, err
		case out.queued > 0:
			err = fmt.Errorf("%w: %w", picture.ErrDamaged, err)
		}
		return none, backoff.Permanent(err)
	}, backoff.WithBackOff(delays), backoff.WithMaxElapsedTime(0))
	return err
}

// attempt runs one connection, and returns why it ended: nil if the Duration is over.
func (c *Camera) attempt(ctx context.Context, out *timeline) (err error) {
	if c.child != nil {
		c.child.send(orderConnect)
	} else if c.child, err = startProcess(c.source, c.setup); err != nil {
		return err
	}
	watchdog, silence := time.NewTimer(hungAfter), fmt.Errorf("no answer in %v", hungAfter)
	defer watchdog.Stop()
	reports := time.Tick(reportInterval)
	var viewers chan chan<- []byte // heeded only while frames come
	var waiting []chan<- []byte
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-reports:
			c.monitor.report()
		case <-watchdog.C:
			c.stopChild()
			return silence
		case reply := <-viewers:
			waiting = append(waiting, reply)
			c.child.send(orderPicture)
		case e, alive := <-c.child.events:
			switch {
			case !alive:
				return errors.New("its process ended: " + c.stopChild())
			case e.NotLive:
				return video.ErrNotLive
			case e.Ended != "":
				return errors.New(e.Ended)
			case e.Pulse != nil:
				watchdog.Reset(stallAfter)
				silence, viewers = errStalled, c.viewers
				c.monitor.pulse(*e.Pulse)
			case e.Frame != nil:
				if over := out.offer(e.Frame); over {
					return nil
				}
			default:
				for _, reply := range waiting {
					reply <- e.Picture
				}
				waiting = nil
			}
		}
	}
}

// stopChild returns how the child ended, if it does so soon.
func (c *Camera) stopChild() (how string) {
	if c.child != nil {
		select {
		case how = <-c.child.stop():
		case <-time.After(exitWait):
		}
		c.child = nil
	}
	return how
}

// Picture returns a JPEG of the next frame, with its saliency and its samples' arrows.
// Pictures are drawn only on request, so a camera that nobody watches pays nothing.
func (c *Camera) Picture(ctx context.Context) ([]byte, error) {
	for reply, ask := make(chan []byte, 1), c.viewers; ; ask = nil {
		select {
		case ask <- reply:
		case jpeg := <-reply:
			return jpeg, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
