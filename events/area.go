package events

import (
	"math"
	"time"

	"github.com/kinesix/kinesix/feed"
)

// Noise or a lamp can pass for motion in a frame or two. So motion is believed only when it
// has gone on for sureTime and for sureFrames. A slow source would take long over those
// frames, so fewer do if their moving shares of the picture add up to clearShare: two, or
// one where frames are slowStep or more apart.
const (
	sureTime   = 0.2
	sureFrames = 3
	clearShare = 0.04
	slowStep   = 0.5
)

// blipMemory is the number of frames over which an area's blips fade.
const blipMemory = 2000

// rounding is the most that a container moves a time by, in seconds.
const rounding = 0.001

// rules are the Options in the units of a frame.
type rules struct {
	share, clearShare   float32
	sure, shortest, gap float64
}

func newRules(o Options) rules {
	shortest := o.Shortest.Seconds()
	return rules{
		share: float32(smallestShare / o.Sensitivity), clearShare: float32(clearShare / o.Sensitivity),
		sure: min(sureTime, shortest), shortest: shortest, gap: o.Gap.Seconds(),
	}
}

// instant is what all the areas of a frame share.
type instant struct {
	frame      int
	time, step float64 // step is the time since the frame before
	wall       time.Time
	repeat     bool
	background feed.Background
	moving     float32 // the share of the whole picture
}

// stretch sums up frames with motion. The zero value has none.
type stretch struct {
	frame      int
	start, end float64
	wall       time.Time
	peak       float32
	// Integrals over time: of the moving share, and of the area's mean velocity and speed.
	moved, x, y, distance float64
	exists                bool
}

// extend adds a later stretch.
func (s *stretch) extend(later stretch) {
	if !s.exists {
		*s = later
		return
	}
	s.end, s.peak = later.end, max(s.peak, later.peak)
	s.moved, s.x, s.y = s.moved+later.moved, s.x+later.x, s.y+later.y
	s.distance += later.distance
}

// evidence grows with each frame that has motion, and shrinks with each still one. So a
// mover may go unseen now and then, and blips do not add up.
type evidence struct {
	time   float64
	frames int
	share  float32
}

func (e evidence) convinces(r rules, step float64, doubt int) bool {
	large := e.share >= r.clearShare*float32(1+doubt) && (e.frames > 1 || step >= slowStep-rounding)
	return e.time >= r.sure-rounding && (e.frames >= sureFrames+doubt || large)
}

// blips counts the recent motions that came to nothing. In the dark, an encoder drags patches
// of noise along, mostly for one frame but now and then for several.
type blips float64

// doubt is how many more frames it takes to believe motion. Each further frame makes a blip
// several times rarer, so it grows as the logarithm: 2 for three blips, and 8 for sixty.
func (b blips) doubt() int { return int(2 * math.Log(max(float64(b), 1))) }

// area follows the whole picture or one region.
type area struct {
	source, run, region string
	rules               rules

	doubtful stretch // motion that is not yet believed
	evidence evidence
	blips    blips

	event   stretch
	started bool // the event has been reported
}

func (a *area) add(found []Event, now *instant, motion feed.Motion) []Event {
	a.blips -= a.blips / blipMemory
	if !(motion.Moving >= a.rules.share) {
		a.evidence = evidence{time: a.evidence.time - now.step, frames: max(a.evidence.frames-1, 0)}
		if a.evidence.time < now.step/2 {
			if a.doubtful.exists && !a.event.exists {
				a.blips++
			}
			a.forget()
		}
		return a.expire(found, now.time)
	}
	start := now.time - now.step
	found = a.expire(found, start)
	motion = motion.Against(now.background)
	a.doubtful.extend(stretch{
		frame: now.frame, start: start, end: now.time, wall: shift(now.wall, -now.step), peak: motion.Moving, exists: true,
		moved: float64(motion.Moving) * now.step, distance: float64(motion.Speed) * now.step,
		x: float64(motion.VX) * now.step, y: float64(motion.VY) * now.step,
	})
	a.evidence.time += now.step
	if !now.repeat {
		a.evidence.frames++
		a.evidence.share += min(motion.Moving, now.moving) // a small region is easily filled
	}
	doubt := a.blips.doubt()
	if !a.evidence.convinces(a.rules, now.step, doubt) {
		return found
	}
	a.event.extend(a.doubtful)
	a.doubtful, a.evidence = stretch{}, evidence{time: max(a.rules.sure, now.step), frames: sureFrames + doubt}
	if !a.started && a.event.end-a.event.start >= a.rules.shortest-rounding {
		a.started = true
		found = append(found, a.report(Started))
	}
	return found
}

// expire ends the event if nothing has moved for the gap before this time. Doubtful motion
// within the gap puts that off until it is believed or forgotten.
func (a *area) expire(found []Event, now float64) []Event {
	last := max(a.event.end, a.doubtful.end)
	if (a.event.exists || a.doubtful.exists) && now-last >= max(a.rules.gap-rounding, rounding) {
		return a.close(found)
	}
	return found
}

func (a *area) forget() { a.doubtful, a.evidence = stretch{}, evidence{} }

func (a *area) close(found []Event) []Event {
	if a.started {
		found = append(found, a.report(Ended))
	}
	a.forget()
	a.event, a.started = stretch{}, false
	return found
}

func (a *area) report(kind Type) Event {
	s := &a.event
	e := Event{
		Schema: SchemaVersion, Type: kind, Source: a.source, Run: a.run, Region: a.region,
		Frame: s.frame, Start: toMicrosecond(s.start), End: toMicrosecond(s.end), Wall: s.wall.UTC(), Peak: s.peak,
	}
	if s.moved > 0 {
		e.VX, e.VY, e.Speed = float32(s.x/s.moved), float32(s.y/s.moved), float32(s.distance/s.moved)
	}
	return e
}

// toMicrosecond keeps such times as 3.3200000000000003 out of people's tables.
func toMicrosecond(seconds float64) float64 { return math.Round(seconds*1e6) / 1e6 }
