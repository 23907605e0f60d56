package video

import (
	"math"
	"slices"

	"github.com/kinesix/kinesix/video/internal/libav"
)

const (
	// defaultRate is FFmpeg's own, for streams that say nothing of time.
	defaultRate = 25
	// A step below tinyStep seconds, and far below the usual one, is a muxer's way of
	// parting two equal stamps.
	tinyStep = 0.002
	// A step above longStep seconds is a seam, in a format that allows seams.
	longStep = 10
	// maxDisorder is how many frames a stamp can be from its place and not be wild.
	maxDisorder = 16
)

// clockLookahead is how many frames' timestamps the clock sees at once. Those frames must
// be decoded and held, so it is fewer for very large pictures.
func clockLookahead(width, height int) int {
	const ultraHD = 4096 * 2304
	if width*height > ultraHD {
		return 2
	}
	return 8
}

// clock makes rising times from stamps that may be missing, repeated, out of order,
// wild, or restarted. Good stamps come out as they are, less their rounding.
type clock struct {
	timeBase float64 // seconds
	step     float64 // the usual interval, in ticks
	restarts bool
	rounding rounding
	later    []float64

	stamped bool // some frame has had a timestamp
	started bool
	origin  float64 // the stamp of time zero; NaN until there is one
	now     float64 // in ticks from time zero
}

func newClock(timeBase, rate float64, restarts bool) *clock {
	if !(rate > 0 && rate < 1e5) {
		rate = defaultRate
	}
	return &clock{
		timeBase: timeBase, step: 1 / rate / timeBase, restarts: restarts, origin: math.NaN(),
		rounding: rounding{millisecond: 0.001 / timeBase, step: 1 / rate / timeBase},
	}
}

// next returns the time, in seconds, of the frame stamped stamps[0]. The other
// stamps are those of the frames after it, and next may reorder them.
func (c *clock) next(stamps []int64) float64 {
	at := c.repair(stamps)
	c.later = c.later[:0]
	for _, stamp := range stamps[1:] {
		c.later = append(c.later, c.since(stamp))
	}
	return c.rounding.next(at, c.later) * c.timeBase
}

// latest is about the time of the last of the stamps, which are those of the next frames.
func (c *clock) latest(stamps []int64) float64 {
	ahead := float64(len(stamps)) * c.step
	if first, last := stamps[0], stamps[len(stamps)-1]; first != libav.NoTimestamp && last > first {
		ahead = max(ahead, float64(last-first))
	}
	return (c.now + ahead) * c.timeBase
}

// repair returns the first frame's time in ticks.
func (c *clock) repair(stamps []int64) float64 {
	c.stamped = c.stamped || stamps[0] != libav.NoTimestamp
	wild := c.sortFirst(stamps)
	at := c.since(stamps[0])
	switch {
	case !c.started:
	case c.rounding.nominal && c.rounding.step < 1 && at >= c.now && at <= c.now+1:
		c.now = at // several frames share each tick, and rounding parts them
		return c.now
	case !wild && c.follows(at):
		c.step, c.now = at-c.now, at
		return c.now
	case c.interpolate(stamps[1:]):
		return c.now
	default:
		c.now = max(c.now+c.step, math.Nextafter(c.now, math.Inf(1))*(1+1e-12))
	}
	c.started = true
	if !wild && stamps[0] != libav.NoTimestamp {
		c.origin = float64(stamps[0]) - c.now
	}
	return c.now
}

// since is NaN for a stamp that is missing or has nothing to be measured from.
func (c *clock) since(stamp int64) float64 {
	if stamp == libav.NoTimestamp {
		return math.NaN()
	}
	return float64(stamp) - c.origin
}

func (c *clock) follows(at float64) bool {
	step := at - c.now
	return step > max(min(c.step/8, tinyStep/c.timeBase), c.now*1e-12) && !(c.restarts && step*c.timeBase > longStep)
}

// sortFirst swaps the earliest stamp that is still to come into first place. If the
// first is far later than that, it leaves it there and reports it as wild.
func (c *clock) sortFirst(stamps []int64) (wild bool) {
	earliest := 0
	for i, stamp := range stamps {
		if stamp != libav.NoTimestamp && stamp < stamps[earliest] && c.follows(c.since(stamp)) {
			earliest = i
		}
	}
	if earliest > 0 && float64(stamps[0])-float64(stamps[earliest]) > maxDisorder*c.step {
		return true
	}
	stamps[0], stamps[earliest] = stamps[earliest], stamps[0]
	return false
}

// interpolate steps evenly towards the next good stamp, if one is near.
func (c *clock) interpolate(later []int64) bool {
	i := slices.IndexFunc(later, func(stamp int64) bool { return c.follows(c.since(stamp)) })
	if i < 0 {
		return false
	}
	step := (c.since(later[i]) - c.now) / float64(i+2)
	if step < 0.75*c.step || step > 4*c.step { // the stamps have restarted, or there is a pause
		return false
	}
	c.now += step
	return true
}
