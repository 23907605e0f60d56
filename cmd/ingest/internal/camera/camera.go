package camera

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/cmd/ingest/internal/address"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/wake"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/video"
)

const (
	// stallAfter is how long a connected camera may give no frame.
	stallAfter = 8 * time.Second
	// hungAfter is how long a child may take to connect or to fail.
	hungAfter = video.OpenTimeout + stallAfter

	firstDelay, longestDelay = 100 * time.Millisecond, 5 * time.Second
	// A connection that lasts for steady starts the back-off afresh.
	steady = time.Second

	// A child is replaced now and then, so that nothing which OpenCV or the C allocator
	// holds on to can build up over months.
	attemptsPerChild = 25

	exitWait = 200 * time.Millisecond
)

var errStalled = fmt.Errorf("no frame for %v", stallAfter)

// Spec describes a camera.
type Spec struct {
	// Name may be any text. Messages carry its feed.SafeName.
	Name    string
	Address address.Address
	// Options are as for a clip. With a Duration, the run ends by itself.
	Options pipeline.Options
	// MaxRate, unless 0, caps the frames analysed each second.
	MaxRate float64
	// Log, if set, gets a line for each change of state or of error.
	Log *slog.Logger
}

// Camera supervises one live source.
type Camera struct {
	spec   Spec
	setup  []byte
	header feed.Message

	monitor  monitor
	pictures pictures
	child    *process
}

// New checks the options and loads the bank.
func New(spec Spec) (*Camera, error) {
	p, err := pipeline.New(spec.Options)
	if err != nil {
		return nil, err
	}
	options := p.Options()
	c := &Camera{spec: spec, header: feed.Message{
		Schema: feed.SchemaVersion, Source: feed.SafeName(spec.Name), Run: options.Run, Live: true,
		Bank: options.Bank.ID(), Model: options.Config.Analysis.ModelID(),
	}}
	c.monitor.start(spec, c.header)
	c.pictures.wanted = wake.New()

	var bank bytes.Buffer
	if err := options.Bank.Write(&bank); err != nil {
		return nil, err
	}
	s := setup{Address: spec.Address.Reveal(), MaxRate: spec.MaxRate, Options: options, BankName: options.Bank.Name(), BankFile: bank.Bytes()}
	// The supervisor applies these itself, across connections.
	s.Options.Bank, s.Options.Run, s.Options.Start, s.Options.Duration = nil, "", 0, 0
	c.setup, err = json.Marshal(s)
	return c, err
}

// Same reports whether two cameras would do the very same work.
func (c *Camera) Same(other *Camera) bool {
	return c.spec.Name == other.spec.Name && bytes.Equal(c.setup, other.setup)
}

// Run writes one start message, frames, and an end message. It goes on, whatever the
// camera does, until ctx ends, the sink fails or the Duration is over. Given a
// connection, it also publishes the camera's status there. Call it once.
func (c *Camera) Run(ctx context.Context, sink pipeline.Sink, nc *nats.Conn) pipeline.Result {
	began := time.Now()
	announced := make(chan struct{})
	go func() {
		defer close(announced)
		if nc != nil {
			c.announce(nc)
		}
	}()
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	out := startRelay(running, stop, sink, c.header, c.spec, &c.monitor)
	c.supervise(running, stop, out)
	c.stopChild()
	result := out.finish(context.Cause(running))
	c.monitor.change(Stopped, result.Err)
	select {
	case <-announced:
	case <-time.After(exitWait): // a frozen broker blocks a publish
	}
	result.Elapsed = time.Since(began)
	return result
}

func (c *Camera) supervise(ctx context.Context, stop context.CancelCauseFunc, out *relay) {
	for delay, attempts := firstDelay, 1; ; delay, attempts = min(2*delay, longestDelay), attempts+1 {
		err := c.attempt(ctx, out)
		if ctx.Err() != nil {
			return
		}
		if attempts%attemptsPerChild == 0 {
			c.stopChild()
		}
		if out.disconnect() >= steady {
			delay = firstDelay
		}
		if errors.Is(err, errStalled) {
			c.monitor.change(Stalled, err)
		} else {
			c.monitor.change(Down, err)
		}
		if out.overdue() {
			stop(lostError{err})
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(delay/2 + rand.N(delay/2)): // cameras that failed together return apart
		}
	}
}

// attempt runs one connection, and returns why it ended.
func (c *Camera) attempt(ctx context.Context, out *relay) (err error) {
	if c.child != nil {
		c.child.send(orderConnect)
	} else if c.child, err = startProcess(c.header.Source, c.setup); err != nil {
		return err
	}
	watchdog, silence := time.NewTimer(hungAfter), fmt.Errorf("no answer in %v", hungAfter)
	defer watchdog.Stop()
	var pictureWanted chan struct{} // heeded only while frames come
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-watchdog.C:
			c.stopChild()
			return silence
		case <-pictureWanted:
			c.child.send(orderPicture)
		case e, alive := <-c.child.events:
			switch {
			case !alive:
				return errors.New("its process ended: " + c.stopChild())
			case e.Ended != "":
				return errors.New(e.Ended)
			case e.Pulse != nil:
				watchdog.Reset(stallAfter)
				silence, pictureWanted = errStalled, c.pictures.wanted
				c.monitor.pulse(*e.Pulse)
			case e.Frame != nil:
				out.offer(e.Frame)
			default:
				c.pictures.put(e.Picture)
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

// lostError ends a run whose Duration passed while the camera was away.
type lostError struct{ cause error }

func (e lostError) Error() string { return e.cause.Error() }
func (e lostError) Unwrap() error { return picture.ErrDamaged }
