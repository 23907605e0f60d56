package video

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/kinesix/kinesix/picture"
)

func TestLiveClock(t *testing.T) {
	const interval = 0.1
	jitter := rand.New(rand.NewPCG(1, 1))
	onTime := func(n int) float64 { return float64(n)*interval + 0.06*jitter.Float64() }
	stamped := func(n int) float64 { return float64(n) * interval }
	for name, c := range map[string]struct {
		arrival, stamp func(n int) float64
		behind         bool
		lag, waiting   float64
	}{
		"jitter":           {arrival: onTime, stamp: stamped},
		"no stamps":        {arrival: onTime},
		"stamps all zero":  {arrival: onTime, stamp: func(int) float64 { return 0 }},
		"clock set on":     {arrival: onTime, stamp: func(n int) float64 { return stamped(n) + float64(n/70)*3600 }},
		"clock set back":   {arrival: onTime, stamp: func(n int) float64 { return stamped(n % 70) }},
		"slow link":        {arrival: func(n int) float64 { return 2 * stamped(n) }, stamp: stamped, lag: 9.95},
		"slow clock":       {arrival: func(n int) float64 { return 1.004 * stamped(n) }, stamp: stamped},
		"slow reader":      {arrival: func(n int) float64 { return stamped(n) + stamped(max(0, n-50)) }, stamp: stamped, behind: true, lag: 5, waiting: 5},
		"slow JPEG reader": {arrival: func(n int) float64 { return stamped(n) + stamped(max(0, n-50)) }, behind: true, lag: 5, waiting: 5},
	} {
		clock, last := liveClock{unstamped: c.stamp == nil}, 0.0
		for n := range 101 {
			frame, stamp := picture.Frame{Wall: time.UnixMicro(int64(1e6 * (1 + c.arrival(n))))}, 0.0
			if c.stamp != nil {
				stamp = c.stamp(n)
			}
			clock.tick(&frame, stamp, !c.behind || n <= 50)
			if step := frame.Time - last; n > 20 && math.Abs(step-interval) > 0.2*interval || frame.Dropped > 0 {
				t.Fatalf("%s: frame %d comes after %v s and %d dropped", name, n, step, frame.Dropped)
			}
			last = frame.Time
		}
		if math.Abs(clock.lag-c.lag) > 0.1 || math.Abs(clock.waiting-c.waiting) > 0.1 {
			t.Errorf("%s: the lag is %v and the wait %v, not %v and %v", name, clock.lag, clock.waiting, c.lag, c.waiting)
		}
	}
}

func TestLiveClockCountsFramesThatTheCameraLeftOut(t *testing.T) {
	for _, c := range []struct {
		uneven     float64 // how late every other stamp is
		left, want int
	}{{0, 5, 5}, {0, 1, 1}, {0.015, 5, 5}, {0.015, 1, 0}} {
		var clock liveClock
		var frame picture.Frame
		for n := range 32 + c.left {
			if stamp := 0.04*float64(n) + c.uneven*float64(n%2); n <= 30 || n == 31+c.left {
				frame = picture.Frame{Wall: time.UnixMilli(int64(40 * n))}
				clock.tick(&frame, stamp, true)
			}
		}
		if frame.Dropped != c.want || math.Abs(frame.Time-0.04*float64(31+c.left)) > 1e-9 {
			t.Errorf("%+v: the frame at %v follows %d dropped", c, frame.Time, frame.Dropped)
		}
	}
}

func TestLiveClockTrustsArrivalsOnAFullLinkOnlyOnceNoQueueCanBeGrowing(t *testing.T) {
	clock, last := liveClock{unstamped: true}, 0.0
	for n := range 250 { // five a second, after ten a second
		arrival := 0.1 * float64(n+max(0, n-50))
		frame := picture.Frame{Wall: time.UnixMicro(int64(1e6 * (1 + arrival)))}
		clock.linkFull = n > 50
		clock.tick(&frame, 0, true)
		if full := arrival - 5; full > 0 && full < longestQueue-1 && !frame.Discard ||
			full > longestQueue+2 && (frame.Discard || math.Abs(frame.Time-last-0.2) > 0.01) {
			t.Fatalf("after %.1f s of a full link: a step of %v s, discarded %v", full, frame.Time-last, frame.Discard)
		}
		last = frame.Time
	}
}

// Each camera sends JPEG pictures without stamps. Something happens after its 150th.
func TestLiveClockKeepsSpeedsAndTimesRightWithoutStamps(t *testing.T) {
	const event = 150
	steady := func(n int) float64 { return float64(n) / 30 }
	paused := func(seconds float64) func(int) float64 {
		return func(n int) float64 { return steady(n) + seconds*float64(min(n/event, 1)) }
	}
	changed := func(from, to float64) func(int) float64 {
		return func(n int) float64 { return float64(min(n, event))/from + float64(max(n-event, 0))/to }
	}
	for name, c := range map[string]struct {
		taken  func(n int) float64
		heldUp float64 // by the network, for so long after the event
		wrong  int     // frames that pass before anything can tell
	}{
		"steady": {taken: steady}, "short pause": {taken: paused(0.3)}, "pause": {taken: paused(5)}, "long pause": {taken: paused(7.5)},
		"hiccup": {taken: steady, heldUp: 0.3}, "stall": {taken: steady, heldUp: 5},
		"night": {taken: changed(30, 10), wrong: 3}, "day": {taken: changed(10, 30), wrong: 3},
		"idle": {taken: changed(30, 1)}, "awake": {taken: changed(1, 30)},
	} {
		for seed := range uint64(20) {
			noise, clock := rand.New(rand.NewPCG(seed, 1)), liveClock{unstamped: true}
			var last picture.Frame
			var arrival, offset float64
			wrong, discarded := 0, 0
			for n := range 3 * event {
				if arrival = max(arrival+0.001, c.taken(n)+0.008*noise.Float64()); n == event {
					arrival += c.heldUp
				}
				frame := picture.Frame{Wall: time.UnixMicro(int64(1e6 * (1 + arrival)))}
				if !clock.tick(&frame, 0, true) || frame.Time == 0 {
					offset = c.taken(n)
					continue
				}
				switch {
				case frame.Discard:
					discarded++
				case math.Abs(frame.Time+offset-c.taken(n)) > 0.6:
					t.Fatalf("%s: frame %d is at %v, not %v", name, n, frame.Time, c.taken(n)-offset)
				case n > 20 && !last.Discard && math.Abs((frame.Time-last.Time)/(c.taken(n)-c.taken(n-1))-1) > 0.2:
					wrong++
				}
				last = frame
			}
			if wrong > c.wrong || discarded > 12 {
				t.Errorf("%s, seed %d: %d steps are wrong by over a fifth, and %d frames discarded", name, seed, wrong, discarded)
			}
		}
	}
}
