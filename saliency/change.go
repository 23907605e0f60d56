package saliency

import (
	"math"

	"github.com/kinesix/kinesix/internal/plane"
	"github.com/kinesix/kinesix/internal/vec"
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
	repeatNoise   = 5.0 / 255
	longestRepeat = 0.55 // seconds

	// At a cut the frames do not match even along the measured motion, and much
	// less than the frames before did.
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
}

func (w *watcher) reset() { w.energy, w.mismatch = 0, 0 }

// classify judges the scene's latest step. The picture before it had been on show
// for held seconds.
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
	w.energy, w.mismatch = 0, mismatch(s.tracker.flows[contrastLevel])
	if w.mismatch > cutMismatch && w.mismatch > cutJump*before {
		return Cut
	}
	coarsest := s.current[luminance][levels-1]
	if step := max(shift, -shift); step > lightingStep && step > lightingShare*coarsest.At(0, 0) && shift*shift > lightingAgreement*energy {
		return Lighting
	}
	w.energy = energy
	return Continuous
}

// mismatch is 0 for frames that are alike once aligned, whatever their brightness,
// and about 1 for unrelated ones. Frames too flat to tell count as alike.
func mismatch(f *flow) float32 {
	const flat = 0.01
	f.before.Isolate()
	f.after.Isolate()
	a, b := f.before.Pix, f.after.Pix
	floor := float32(flat * flat * float32(f.before.Width*f.before.Height))
	return 1 - (vec.Dot(a, b)+floor)/float32(math.Sqrt(float64((vec.Dot(a, a)+floor)*(vec.Dot(b, b)+floor))))
}
