package saliency

import (
	"math"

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
	repeatNoise   = 14.0 / 255
	longestRepeat = 0.55 // seconds

	// At a cut the frames do not match even along the measured motion, at two
	// scales, and much less than the frames before did.
	cutMismatch = 0.3
	cutJump     = 2.5

	// A change of lighting moves the mean brightness by this share and this much,
	// and moves most of the picture the same way.
	lightingShare     = 0.04
	lightingStep      = 0.008
	lightingAgreement = 0.4
)

// watcher tells motion from repeats, cuts and changes of lighting.
type watcher struct {
	difference *plane.Plane
	energy     float32 // of the last step that was real motion
	mismatch   float32 // of the last step that was no repeat
	shownSince float64 // when the current picture first appeared

	// The shot began at this time, and no step of it has had more energy than this.
	began    float64
	greatest float32
}

// begin starts a shot.
func (w *watcher) begin(time float64) {
	w.energy, w.greatest, w.began, w.shownSince = 0, 0, time, time
}

// follow judges the scene's latest step, and says how long its motion took: after
// repeats that is all of their time, and not one frame's.
func (w *watcher) follow(s *scene, time float64) (change Change, interval float64) {
	interval = time - w.shownSince
	if change = w.classify(s, interval); change != Continuous {
		return change, interval
	}
	// Repeats at the start of a shot had no real step to be judged by, until this one.
	if w.greatest < repeatShare*w.energy && time-w.began < longestRepeat {
		interval = time - w.began
	}
	w.shownSince, w.greatest = time, max(w.greatest, w.energy)
	return change, interval
}

// classify names the step, given how long the picture before it had been on show.
func (w *watcher) classify(s *scene, held float64) Change {
	d, current := w.difference, s.current[luminance][mapLevel]
	vec.Combine(d.Pix, current.Pix, s.previous[mapLevel].Pix, 1, -1)
	d.Isolate()
	cells := float32(d.Width * d.Height)
	shift, energy := vec.Sum(d.Pix)/cells, vec.Dot(d.Pix, d.Pix)/cells
	if energy == 0 {
		return Repeat
	}
	if energy < repeatShare*w.energy && held < longestRepeat {
		vec.Mul(d.Pix, d.Pix, d.Pix)
		if vec.Largest(d.Pix) < repeatNoise*repeatNoise {
			return Repeat
		}
	}

	before := w.mismatch
	w.mismatch = mismatch(s.tracker.flows[contrastLevel])
	if w.mismatch > cutMismatch && w.mismatch > cutJump*before && mismatch(s.tracker.aligned(mapLevel)) > cutMismatch {
		return Cut
	}
	step := max(shift, -shift)
	if step > lightingStep && step*step > lightingAgreement*energy && step > lightingShare*mean(current) {
		return Lighting
	}
	w.energy = energy
	return Continuous
}

// mismatch returns 0 for frames that are alike once aligned, whatever their
// brightness, and about 1 for unrelated ones. Contrast counts only up to a point,
// so that one bold object on a plain ground cannot outvote the ground. It spoils
// the flow's two frames.
func mismatch(f *flow) float32 {
	const bold, flatShare = 0.003, 0.05
	for _, p := range []*plane.Plane{f.before, f.after} {
		f.scratch.Magnitude(p)
		vec.Ratio(p.Pix, p.Pix, f.scratch.Pix, 0, 1, bold)
		p.Isolate()
	}
	// The floor makes frames that are too flat to tell count as alike.
	a, b, floor := f.before.Pix, f.after.Pix, float32(flatShare*float32(f.before.Width*f.before.Height))
	return 1 - (vec.Dot(a, b)+floor)/float32(math.Sqrt(float64((vec.Dot(a, a)+floor)*(vec.Dot(b, b)+floor))))
}

func mean(p *plane.Plane) (sum float32) {
	for y := range p.Height {
		sum += vec.Sum(p.Row(y))
	}
	return sum / float32(p.Width*p.Height)
}
