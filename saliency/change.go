package saliency

import (
	"cmp"

	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// Change says how a frame follows from the one before.
type Change uint8

// A frame has a usable predecessor after the first two of these, and none after
// the rest.
const (
	Continuous Change = iota
	Repeat            // the same picture again, as near as its encoding allows
	First
	Resize
	Cut
	Lighting
)

// HasMotion reports whether motion can be measured across the change.
func (c Change) HasMotion() bool { return c <= Repeat }

const (
	// A re-encoded copy of a frame differs by less than this share of what a real
	// step did, by no more than repeatNoise anywhere, and for no longer than this.
	repeatShare   = 0.03
	repeatNoise   = 14 * greyLevel
	longestRepeat = 0.55 // seconds

	// A change of lighting moves the mean brightness by this share and this much,
	// and moves most of the picture the same way.
	lightingShare     = 0.04
	lightingStep      = 0.008
	lightingAgreement = 0.4
	// It is flicker if it is no more than this, and the brightness has been going up and
	// down by at least flickerLikeness of it.
	strongestFlicker = 0.3
	flickerLikeness  = 0.3
)

// watcher tells motion from repeats, cuts and changes of lighting.
type watcher struct {
	difference  *plane.Plane
	cuts        cutFinder
	energies    [2]float32 // of the last steps that were no repeats, latest first
	brightening [8]float32 // by what share each of the last steps did, latest first
	shownSince  float64    // when the current picture first appeared

	// The shot began at this time, and no step of it has had more energy than this.
	began    float64
	greatest float32
}

// begin starts a shot.
func (w *watcher) begin(time float64) {
	w.energies, w.greatest, w.began, w.shownSince = [2]float32{}, 0, time, time
}

// follow judges the scene's latest step, and says how long its motion took: after
// repeats that is all of their time, and not one frame's.
func (w *watcher) follow(s *scene, time float64) (change Change, interval float64) {
	interval = time - w.shownSince
	if change = w.classify(s, interval); change != Continuous {
		return change, interval
	}
	// Repeats at the start of a shot had no real step to be judged by, until this one.
	if w.greatest < repeatShare*w.energies[0] && time-w.began < longestRepeat {
		interval = time - w.began
	}
	w.shownSince, w.greatest = time, max(w.greatest, w.energies[0])
	return change, interval
}

// classify names the step, given how long the picture before it had been on show. It has
// the scene tracked, unless the step is a repeat or only noise.
func (w *watcher) classify(s *scene, held float64) Change {
	shift, energy := w.compare(s)
	if energy == 0 {
		return Repeat
	}
	lighting := w.isLighting(s, shift, energy)
	switch {
	case s.onlyNoise():
	case s.relight():
		_, energy = w.compare(s)
		s.track()
	case w.isRepeat(energy, held):
		return Repeat
	default:
		s.track()
	}
	switch {
	case s.tracked && w.cuts.isCut(s):
		return Cut
	case lighting:
		return Lighting
	}
	w.energies = [2]float32{energy, cmp.Or(w.energies[0], energy)}
	return Continuous
}

// compare returns the mean and the mean square of the step's change.
func (w *watcher) compare(s *scene) (shift, energy float32) {
	vec.Combine(w.difference.Pix, s.current[luminance][mapLevel].Pix, s.previous[mapLevel].Pix, 1, -1)
	shift, variance := w.difference.Moments()
	return shift, variance + float32(shift*shift)
}

// isRepeat goes by two steps, so that what follows a poor key frame is not taken for one.
func (w *watcher) isRepeat(energy float32, held float64) bool {
	if energy >= repeatShare*min(w.energies[0], w.energies[1]) || held >= longestRepeat {
		return false
	}
	d := w.difference.Pix
	vec.Mul(d, d, d)
	return vec.Largest(d) < repeatNoise*repeatNoise
}

// isLighting notes the step's change of brightness, and reports whether it is a new lighting.
func (w *watcher) isLighting(s *scene, shift, energy float32) bool {
	frame := s.current[luminance][shapeLevel]
	brightness, _ := frame.Moments()
	frame.Extend()
	copy(w.brightening[1:], w.brightening[:])
	w.brightening[0] = shift / (vec.Abs(brightness) + tiny)
	share := vec.Abs(w.brightening[0])
	return vec.Abs(shift) > lightingStep && shift*shift > lightingAgreement*energy && share > lightingShare &&
		(s.isPaper() || share > strongestFlicker || w.turns(flickerLikeness*share) < 2)
}

// turns counts how often the brightness has lately changed direction, in steps above least.
func (w *watcher) turns(least float32) (count int) {
	later := w.brightening[0]
	for _, step := range w.brightening[1:] {
		if vec.Abs(step) > least && step*later < 0 {
			count, later = count+1, step
		}
	}
	return count
}

// skipped notes the change of brightness over frames that were not seen.
func (w *watcher) skipped(s *scene) {
	shift, energy := w.compare(s)
	w.isLighting(s, shift, energy)
}
