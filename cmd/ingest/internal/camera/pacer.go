package camera

import (
	"cmp"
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
	// If frames stay stale for this long, decoding alone is too much for the machine,
	// and only a new connection can shed the backlog.
	giveUpAfter = 2 * time.Second

	pulseInterval = 500 * time.Millisecond
)

var errBehind = errors.New("the machine cannot decode it fast enough")

// liveReader is a *video.Camera.
type liveReader interface {
	Read(into *picture.Frame) error
	Lag() time.Duration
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
	discarded  int // in a row
	staleSince time.Time
	pulsed     time.Time
}

func (p *pacer) Read(_ context.Context, into *picture.Frame) error {
	runtime.Gosched() // the last frame's analysis comes before the wait for the next
	if err := p.reader.Read(into); err != nil {
		return err
	}
	lag, step := p.reader.Lag(), into.Time-p.last
	p.last = into.Time
	if p.hopeless(lag, into.Wall) {
		p.report(pulse{Lag: lag, Dropped: p.discarded + int(lag.Seconds()/step)})
		return errBehind
	}
	// A frame kept alone would have no neighbour to be measured against.
	spared := p.keptInARow == 1 || into.Time-p.kept >= sparsest
	if into.Discard = into.Discard || lag > stale || lag > dropAbove && !spared; into.Discard {
		p.keptInARow, p.discarded = 0, p.discarded+1
	} else {
		p.kept, p.keptInARow, p.discarded = into.Time, p.keptInARow+1, 0
	}
	if into.Wall.Sub(p.pulsed) >= pulseInterval {
		p.report(pulse{Lag: lag})
		p.pulsed = into.Wall
	}
	return nil
}

func (p *pacer) hopeless(lag time.Duration, now time.Time) bool {
	if lag <= stale {
		p.staleSince = time.Time{}
		return false
	}
	p.staleSince = cmp.Or(p.staleSince, now)
	return now.Sub(p.staleSince) > giveUpAfter
}

func (p *pacer) Close() error { return p.reader.Close() }
