package pipeline

import (
	"cmp"
	"math"

	"github.com/kinesix/kinesix/picture"
)

// leadIn is how many frames are analysed, but not reported, before each one that MaxFPS
// lets through. The last is its neighbour, and the one before shows whether that is a repeat.
const leadIn = 2

// selector chooses which frames to analyse and which to report. A frame is reported only
// if the one decoded before it was analysed, so leaving frames out never stretches the
// step across which motion is measured.
//
// Time is cut into beats, one for each frame that should be reported.
type selector struct {
	maxFPS float64

	last, step float64 // the time of the last frame, and since the one before
	decoded    int
	beat       float64
	owed       bool // the beat's frame has yet to be reported
	analysed   bool // the last frame was

	// What has happened since the last report.
	discarding bool
	dropped    int
	broken     picture.Break
}

func (c *selector) beatAt(time float64) float64 { return math.Floor((time + c.step/2) * c.maxFPS) }

// needsPixels says whether the next frame is to be analysed. It has to guess that
// frame's time; a wrong guess only makes a report come a frame late.
func (c *selector) needsPixels() bool {
	return c.maxFPS == 0 || c.decoded < 2 || c.owed || c.beatAt(c.last+float64((1+leadIn)*c.step)) > c.beat
}

// take decides about the slot's frame, and reports whether to analyse it. A frame to
// report is given the drops and breaks of those that were left out before it.
func (c *selector) take(s *slot, hasPixels bool) (analyse bool) {
	frame, first := &s.frame, c.decoded == 0
	if !first {
		c.step = frame.Time - c.last
	}
	c.last, c.decoded = frame.Time, c.decoded+1
	if beat := c.beatAt(frame.Time); first || c.maxFPS == 0 || beat > c.beat {
		if c.owed && c.discarding {
			c.dropped++
		}
		c.beat, c.owed = beat, true
	}
	c.dropped, c.broken = c.dropped+frame.Dropped, cmp.Or(c.broken, frame.Break)
	c.discarding = c.discarding || frame.Discard

	analyse = hasPixels && !frame.Discard
	s.step, s.restart = c.step, !c.analysed
	s.wanted, c.analysed = analyse && c.owed && (c.analysed || first), analyse
	if s.wanted {
		frame.Dropped, frame.Break = c.dropped, c.broken
		c.owed, c.discarding, c.dropped, c.broken = false, false, 0, picture.NoBreak
	}
	return analyse
}
