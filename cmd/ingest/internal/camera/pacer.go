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
	// While that lasts, a frame every sparsest seconds still goes on, unless it is stale.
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

// pacer is the pipeline.Source of one connection. It applies the cap on the frame
// rate, and drops frames to keep the latency bounded.
type pacer struct {
	reader  liveReader
	maxRate float64 // 0 for no cap
	report  func(pulse)

	due        float64 // the media time from which the cap lets a frame through
	last, step float64 // the time of the last frame read, and its interval
	passed     float64 // the time of the last frame passed on
	staleSince time.Time
	pulsed     time.Time
	unreported int
}

func (p *pacer) Read(_ context.Context, into *picture.Frame) error {
	runtime.Gosched() // the last frame's analysis comes before the wait for the next
	dropped, broken := 0, picture.NoBreak
	for {
		if err := p.reader.Read(into); err != nil {
			return err
		}
		lag := p.reader.Lag()
		p.step, p.last = into.Time-p.last, into.Time
		if p.hopeless(lag, into.Wall) {
			p.report(pulse{Lag: lag, Dropped: p.unreported + int(lag.Seconds()/p.step)})
			return errBehind
		}

		lost, wanted := into.Dropped, p.underCap(into.Time)
		if wanted && (lag > stale || lag > dropAbove && into.Time-p.passed < sparsest) {
			lost, wanted = lost+1, false
		}
		dropped, broken, p.unreported = dropped+lost, cmp.Or(broken, into.Break), p.unreported+lost
		if into.Wall.Sub(p.pulsed) >= pulseInterval || wanted && p.unreported > 0 {
			p.report(pulse{Lag: lag, Dropped: p.unreported})
			p.pulsed, p.unreported = into.Wall, 0
		}
		if wanted {
			into.Dropped, into.Break, p.passed = dropped, broken, into.Time
			return nil
		}
	}
}

func (p *pacer) hopeless(lag time.Duration, now time.Time) bool {
	if lag <= stale {
		p.staleSince = time.Time{}
		return false
	}
	p.staleSince = cmp.Or(p.staleSince, now)
	return now.Sub(p.staleSince) > giveUpAfter
}

// underCap lets through the frames nearest to an even beat.
func (p *pacer) underCap(at float64) bool {
	if p.maxRate == 0 {
		return true
	}
	if at+p.step/2 < p.due {
		return false
	}
	p.due = max(p.due+1/p.maxRate, at)
	return true
}

func (p *pacer) Close() error { return p.reader.Close() }
