package camera

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/kinesix/kinesix/picture"
)

const (
	// Frames that have waited longer than dropAbove are dropped, to catch up.
	dropAbove = 250 * time.Millisecond
	// While that lasts, a pair of frames every sparsest seconds still goes on, unless stale.
	sparsest = 0.4
	stale    = time.Second
	// If frames stay stale for this long, only a new connection can shed the backlog. A
	// link gets longer than this machine, because it may only have stalled.
	slowMachinePatience, slowLinkPatience = 2 * time.Second, 5 * time.Second

	pulseInterval = 500 * time.Millisecond
)

var (
	errSlowMachine = errors.New("the machine cannot decode it fast enough")
	errSlowLink    = errors.New("frames come more slowly than the camera's timestamps say: the link is too slow, or its clock is wrong")
)

// lateness returns why frames are stale, if they are.
func (p pulse) lateness() error {
	switch {
	case p.Waiting > stale:
		return errSlowMachine
	case p.Lag-p.Waiting > stale:
		return errSlowLink
	}
	return nil
}

// liveReader is a *video.Camera.
type liveReader interface {
	Read(into *picture.Frame) error
	Lag() time.Duration
	Waiting() time.Duration
	LinkIsFull() bool
	Close() error
}

// pacer is the pipeline.Source of one connection. It marks frames to discard, so that
// the latency stays bounded.
type pacer struct {
	reader liveReader
	report func(pulse)

	last       float64 // the time of the last frame read
	kept       float64 // and of the last frame kept
	keptInARow int
	discarded  int   // in a row
	cause      error // of the last frame's being stale
	staleSince time.Time
	pulsed     time.Time
}

func (p *pacer) Read(_ context.Context, into *picture.Frame) error {
	runtime.Gosched() // the last frame's analysis comes before the wait for the next
	if err := p.reader.Read(into); err != nil {
		return err
	}
	now := pulse{Step: time.Duration((into.Time - p.last) * float64(time.Second)), LinkFull: p.reader.LinkIsFull()}
	now.Lag, now.Waiting = p.reader.Lag(), p.reader.Waiting()
	p.last = into.Time
	if err := p.giveUp(now.lateness(), into.Wall); err != nil {
		now.Dropped = p.discarded + int(now.Lag/max(now.Step, time.Millisecond))
		p.report(now)
		return err
	}
	// A frame kept alone would have no neighbour to be measured against.
	spared := p.keptInARow == 1 || into.Time-p.kept >= sparsest
	if into.Discard = into.Discard || now.Waiting > stale || now.Waiting > dropAbove && !spared; into.Discard {
		p.keptInARow, p.discarded = 0, p.discarded+1
	} else {
		p.kept, p.keptInARow, p.discarded = into.Time, p.keptInARow+1, 0
	}
	if into.Wall.Sub(p.pulsed) >= pulseInterval {
		p.report(now)
		p.pulsed = into.Wall
	}
	return nil
}

// giveUp returns the cause of lateness once it has lasted too long.
func (p *pacer) giveUp(cause error, now time.Time) error {
	if !errors.Is(cause, p.cause) {
		p.cause, p.staleSince = cause, now
	}
	patience := slowMachinePatience
	if errors.Is(cause, errSlowLink) {
		patience = slowLinkPatience
	}
	if now.Sub(p.staleSince) <= patience {
		return nil
	}
	return cause
}

func (p *pacer) Close() error { return p.reader.Close() }
