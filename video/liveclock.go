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
	// jitter is how many seconds a frame's arrival may stray, in the ordinary way.
	jitter = 0.15
	// smoothing is how many intervals make up the usual one.
	smoothing = 32
	// Without stamps, an interval that was learned from fewer than fewIntervals is not relied on, and
	// frames that come faster than shortestInterval were held up somewhere.
	fewIntervals, shortestInterval = 4, 1.0 / 250
	// drift is how much slower than ours a camera's clock may run. Frames that fall behind
	// faster than this are queueing somewhere.
	drift = 0.005
	// longestQueue is how many seconds a camera may go on queueing frames for a full link. Once
	// its buffer has filled it must leave frames out, and then they arrive as often as they are taken.
	longestQueue = 30
)

// liveClock times a camera's frames by their stamps or, where those fail, by their
// arrival with its jitter smoothed away. All of its numbers are seconds.
type liveClock struct {
	unstamped bool
	linkFull  bool    // the caller keeps it up to date
	queueing  float64 // how long that has lasted

	connected, began time.Time
	now, stamp       float64 // of the last frame
	arrival          float64
	interval         float64 // the usual one
	intervals        int     // how many it was learned from
	unevenness       float64 // how far the steps between stamps usually are from it

	// Arrival less media time: for a frame that was read at once, and for the promptest of all.
	punctual, earliest float64
	// How late the last frame was, and the part of that since it reached this machine.
	lag, waiting float64

	gapped  bool // the last frame's stamp was far after the one before
	overdue bool // the last frame came far too late, for a reason not yet known
	ahead   bool // media time is waiting for the arrivals to catch up
}

// tick sets the frame's Time, Dropped and Discard from its Wall, and reports whether to
// keep it. A reader that has caught up has no more frames waiting.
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
	const leeway = 0.5
	stamped := !c.unstamped && step > tinyStep && step < waited+c.lag+2*c.interval+leeway
	inBurst := !c.unstamped && arrival < warmUp.Seconds()
	if c.queueing += waited; !c.linkFull {
		c.queueing = 0
	}
	switch {
	case stamped:
		frame.Dropped = c.learn(step)
	case c.linkFull && c.queueing < longestQueue:
		step, frame.Discard = min(c.interval, max(waited, tinyStep)), true
	case inBurst || !caughtUp:
		step = c.interval
		frame.Discard = frame.Discard || c.unstamped && c.intervals < fewIntervals
	default:
		var unsure bool
		step, unsure = c.guess(waited)
		frame.Discard = frame.Discard || unsure
	}
	frame.Discard = frame.Discard || c.unstamped && step < shortestInterval
	c.now += step
	frame.Time = c.now

	late := arrival - c.now
	if (stamped || inBurst) && (caughtUp || late < c.punctual) {
		c.punctual = late
	}
	if c.waiting = 0; !caughtUp {
		c.waiting = max(0, late-c.punctual)
	}
	c.earliest = min(c.punctual, c.earliest+drift*waited)
	c.lag = c.waiting + c.punctual - c.earliest
	return true
}

// skipsTo reports whether a frame seems to be missing before this stamp.
func (c *liveClock) skipsTo(stamp float64) bool { return stamp-c.stamp > 1.5*c.interval }

// learn takes a step between stamps, and returns how many frames are missing in it. One
// long step is a gap. Two in a row are a new rate.
func (c *liveClock) learn(step float64) (missing int) {
	const enough = 8
	// Only where the stamps are even does a step of two intervals mean that a frame is missing.
	double := c.unevenness < c.interval/20 && math.Abs(step-2*c.interval) < c.interval/10
	long := c.intervals >= enough && (step > 2.5*c.interval || double)
	if c.gapped = long && !c.gapped; c.gapped {
		return int(math.Round(step/c.interval)) - 1
	}
	if c.intervals = min(c.intervals+1, smoothing); long {
		c.intervals = 1
	}
	c.interval += (step - c.interval) / float64(c.intervals)
	c.unevenness += (math.Abs(step-c.interval) - c.unevenness) / float64(c.intervals)
	return 0
}

// guess times a frame by its arrival, and says if the step is too unsure to measure across.
func (c *liveClock) guess(waited float64) (step float64, unsure bool) {
	const tolerance = 0.25 // of an interval
	usual, untilArrival := c.interval, c.arrival-c.punctual-c.now
	late, slack := untilArrival-usual, max(jitter, usual/2)
	wasOverdue := c.overdue
	c.overdue = false
	switch {
	case c.intervals == 0:
		c.interval, c.intervals = max(waited, tinyStep), 1
		return c.interval, waited < tinyStep
	case late > slack && waited < usual/2: // frames that were held up are coming in a burst
		return usual, false
	case late > slack && !wasOverdue: // the next frame will show whether this one was held up
		c.overdue = true
		return usual, true
	case math.Abs(late) > slack || c.ahead: // the camera paused, or changed its rate
		if math.Abs(waited-usual) > tolerance*usual {
			c.interval, c.intervals = max(waited, tinyStep), 1
		}
		c.ahead = untilArrival < tinyStep
		return max(untilArrival, tinyStep), true
	}
	// These gains fit a straight line to the arrivals, by least squares.
	c.intervals = min(c.intervals+1, smoothing)
	n := float64(c.intervals + 1)
	c.interval = max(usual+late*6/(n*(n+1)), tinyStep)
	step = max(usual+late*2*(2*n-1)/(n*(n+1)), tinyStep)
	if c.intervals == smoothing {
		step = min(max(step, 0.9*usual), 1.1*usual)
	}
	return step, math.Abs(step-usual) > tolerance*usual
}
