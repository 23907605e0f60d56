package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

const (
	// At a cut the frames do not match even along the measured motion, and much less than
	// the frames before did.
	cutMismatch = 0.3
	cutJump     = 2.5
	// The picture's large shapes change too, by this share of their variance and by more
	// than a grey level. Noise and poor key frames change only the fine ones.
	cutChange  = 0.05
	shapeLevel = 3
)

// cutFinder tells a new shot from fast motion.
type cutFinder struct {
	mismatch float32 // of the last step that was tracked
}

// isCut judges a step that has been tracked. The cheapest tests come first.
func (c *cutFinder) isCut(s *scene) bool {
	t, before := s.tracker, c.mismatch
	c.mismatch = mismatch(t.flows[contrastLevel], s.contrast, 0)
	return c.mismatch > cutMismatch && c.mismatch > cutJump*before &&
		mismatch(t.aligned(mapLevel), s.contrast, 0) > cutMismatch &&
		shapesChanged(s.previous[shapeLevel], s.current[luminance][shapeLevel], t.flows[shapeLevel].scratch) &&
		// Tracking loses a whip pan, and a pattern too fine for it. A plain shift matches both.
		mismatch(t.unaligned(shapeLevel), s.contrast, 4) > cutMismatch &&
		mismatch(t.unaligned(0), s.contrast, 2) > cutMismatch
}

func shapesChanged(previous, current, scratch *plane.Plane) bool {
	copy(scratch.Pix, previous.Pix)
	_, variance := scratch.Moments()
	vec.Combine(scratch.Pix, current.Pix, previous.Pix, 1, -1)
	_, change := scratch.Moments()
	return change > float32(cutChange*variance)+greyLevel*greyLevel
}

// mismatch returns 0 if the flow's two frames are alike at some shift of up to reach
// pixels, whatever their brightness, and about 1 for unrelated ones. Contrast counts only
// up to a point, so that one bold object on a plain ground cannot outvote the ground. It
// spoils the frames.
func mismatch(f *flow, contrast float32, reach int) float32 {
	const flatShare = 0.05
	bold := 0.003 * contrast
	if reach > 0 { // or the sign of every zero crossing in a bold pattern would count in full
		_, variance := f.before.Moments()
		bold = max(bold, vec.Sqrt(variance)/2)
	}
	for _, p := range [...]*plane.Plane{f.before, f.after} {
		f.scratch.Magnitude(p)
		vec.Ratio(p.Pix, p.Pix, f.scratch.Pix, 0, 1, bold)
		p.Isolate()
	}
	a, b := f.before.Pix, f.after.Pix
	best := vec.Dot(a, b)
	for dy := -reach; reach > 0 && dy <= reach; dy++ {
		for dx := -reach; dx <= reach; dx++ {
			best = max(best, vec.Dot(a, f.after.Shifted(dx, dy)))
		}
	}
	// The floor makes frames that are too flat to tell count as alike.
	floor := float32(flatShare * float32(f.before.Width*f.before.Height))
	return 1 - (best+floor)/vec.Sqrt((vec.Dot(a, a)+floor)*(vec.Dot(b, b)+floor))
}
