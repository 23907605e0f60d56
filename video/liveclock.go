package video

import (
	"math"
	"time"

	"github.com/kinesix/kinesix/picture"
)

const (
	// warmUp outlasts the burst of frames that were held back while connecting. Without
	// stamps, nothing says when those were taken.
	warmUp = 250 * time.Millisecond
	// pause is how many seconds late an unstamped frame must be, beyond the usual
	// interval, to have been taken late and not just delayed.
	pause = 0.5
	// smoothing is how many intervals make up the usual one.
	smoothing = 16
)

// liveClock times a camera's frames by their stamps or, where those fail, by their
// arrival with its jitter smoothed away. All of its numbers are seconds.
type liveClock struct {
	unstamped bool

	connected, began time.Time
	now, stamp       float64 // of the last frame
	arrival          float64
	interval         float64
	intervals        int
	// punctual is arrival less media time for a frame that has not waited.
	punctual, lag float64
}

// tick sets the frame's Time and Dropped from its Wall, and reports whether to keep
// it. A reader that has caught up has no more frames waiting.
func (c *liveClock) tick(frame *picture.Frame, stamp float64, caughtUp bool) bool {
	if c.connected.IsZero() {
		c.connected = frame.Wall
	}
	if c.began.IsZero() {
		if c.unstamped && frame.Wall.Sub(c.connected) < warmUp {
			return false
		}
		c.began, c.stamp, c.interval = frame.Wall, stamp, 1.0/defaultRate
		return true
	}
	arrival := frame.Wall.Sub(c.began).Seconds()
	step, waited := stamp-c.stamp, arrival-c.arrival
	c.stamp, c.arrival = stamp, arrival

	// A stamp far ahead of the wall clock is the camera setting its own.
	if !c.unstamped && step > tinyStep && step < waited+c.lag+2*c.interval+pause {
		if c.intervals >= smoothing && step > 2.5*c.interval {
			frame.Dropped = int(math.Round(step/c.interval)) - 1
		}
		c.learn(step)
	} else {
		step = c.guess(waited, caughtUp)
	}
	c.now += step
	if late := arrival - c.now; !c.unstamped && (caughtUp || late < c.punctual) {
		c.punctual = late
	}
	frame.Time, c.lag = c.now, 0
	if !caughtUp {
		c.lag = max(0, arrival-c.now-c.punctual)
	}
	return true
}

func (c *liveClock) learn(interval float64) {
	c.intervals = min(c.intervals+1, smoothing)
	c.interval += (max(interval, tinyStep) - c.interval) / float64(c.intervals)
}

// guess returns the usual interval, bent a little to keep step with the arrivals.
func (c *liveClock) guess(waited float64, caughtUp bool) float64 {
	if !caughtUp || !c.unstamped && c.arrival < warmUp.Seconds() {
		return c.interval
	}
	c.learn(waited)
	step := c.arrival - c.punctual - c.now
	if step > c.interval+pause {
		return step
	}
	return min(max(step, 0.9*c.interval), 1.1*c.interval)
}
