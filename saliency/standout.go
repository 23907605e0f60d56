package saliency

import (
	"math"

	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// Speeds here are in pixels of the map's level a step, so that what stands out does not
// depend on the frame rate. Brightness runs from 0 to 1.
const (
	// A mover scores a half at briskSpeed, or at these multiples of a moving background's
	// spread and speed.
	briskSpeed  = 0.2
	briskSpread = 30
	briskPan    = 0.3

	faintChange = 0.0005 // below it a pixel hardly differs from the background
	// behind is how many steps' travel must lie within a mover behind a pixel. What it has
	// just uncovered changes too, and is not the mover.
	behind = 2

	faintGradient = 0.001 // below it a velocity is hardly to be trusted
	misfitPenalty = 15    // for change that the velocity does not explain
	edgePenalty   = 0.1   // for contrast in one direction, along which motion is unknown
	leastTrust    = 0.1
	// sidewaysPenalty is for a velocity across the mean of those around it, as on an outline.
	sidewaysPenalty = 6
	headingLevel    = 3

	// Each hill of the map is raised toward the highest by this share, and each mover's mass
	// toward the largest by this power.
	evenHills  = 0.85
	evenMovers = 0.85
	// A mover of this many pixels is raised half as much. So is every mover, when the
	// background has this much parallax, which makes false ones.
	smallMover   = 10
	muchParallax = 0.06

	faintMover = 0.003 // a map that peaks below it shows none
	panShare   = 0.05  // what a moving background scores then
)

// standout is the default model's share of the saliency map. It is high where something
// moves against the background and its velocity is well measured.
type standout struct {
	trust, a, b *plane.Plane
	heading     plane.Pyramid
}

// newStandout borrows the planes that the movers have finished with.
func newStandout(s *scene) *standout {
	heading := s.previous[:headingLevel+1].Like()
	heading[mapLevel] = s.movers.score
	return &standout{trust: s.movers.energy, a: s.movers.trace, b: s.movers.bar, heading: heading}
}

// draw fills dst, from 0 to 1, for a step with motion.
func (s *standout) draw(dst *plane.Plane, sc *scene) {
	f, faint := sc.tracker.flows[mapLevel], faintGradient*sc.contrast
	vec.Trust(s.trust.Pix, f.xx.Pix, f.xy.Pix, f.yy.Pix, sc.movers.misfit.Pix, edgePenalty, misfitPenalty, faint*faint)
	vec.Mul(s.trust.Pix, s.trust.Pix, sc.cover.inside.Pix)

	clear(dst.Pix)
	if sc.movers.any() {
		s.drawMovers(dst, sc)
		s.evenHills(dst, evenHills*fairness(sc.background))
		s.preferReliable(dst, sc)
	}
	// With nothing but a pan in view, the points should go wherever it is well measured.
	if sc.background.moves {
		vec.Combine(dst.Pix, dst.Pix, s.trust.Pix, 1, panShare*faintMover/(faintMover+vec.Largest(dst.Pix)))
	}
	vec.Rectify(dst.Pix, dst.Pix, 1/(vec.Largest(dst.Pix)+tiny))
}

// fairness is how far weak movers are helped, from 0 to 1.
func fairness(b *background) float32 {
	return muchParallax * muchParallax / (muchParallax*muchParallax + b.spread)
}

// drawMovers scores the pixels that are fast and well inside a mover.
func (s *standout) drawMovers(dst *plane.Plane, sc *scene) {
	const aroundShare, noiseShare = 0.4, 2
	m, b := sc.movers, sc.background
	within, faint := s.a, faintChange*sc.contrast
	vec.Mul(within.Pix, m.change.Pix, m.change.Pix)
	vec.Mul(s.b.Pix, m.around.Pix, m.around.Pix)
	vec.Ratio(within.Pix, within.Pix, s.b.Pix, 1, aroundShare, float32(noiseShare*sc.noise.usual)+float32(faint*faint))
	vec.Mul(within.Pix, within.Pix, m.moving.Pix)

	brisk := briskSpeed*briskSpeed + float32(briskSpread*b.spread) + float32(briskPan*briskPan*b.speed*b.speed)
	vec.Products(dst.Pix, m.u.Pix, m.u.Pix, m.v.Pix, m.v.Pix, 1)
	vec.Ratio(dst.Pix, dst.Pix, dst.Pix, 1, 0, brisk)
	vec.Mul(dst.Pix, dst.Pix, within.Pix)
	for _, r := range m.found.runs { // elsewhere dst is 0 already
		s.b.WarpRun(r.y, r.left, r.right, within, m.u, m.v, -behind)
	}
	vec.Mul(dst.Pix, dst.Pix, s.b.Pix)

	// On an outline two motions mix, so draw back from it, twice. Part of each step stays,
	// for a mover that is all outline.
	const outlineKept, nextKept = 0.01, 0.4
	vec.Combine(s.b.Pix, dst.Pix, within.Pix, outlineKept, outlineKept*outlineKept)
	dst.Erode(s.a)
	vec.Combine(s.b.Pix, s.b.Pix, dst.Pix, 1, nextKept)
	dst.Erode(s.a)
	vec.Combine(dst.Pix, dst.Pix, s.b.Pix, 1, 1)
	dst.Blur(plane.Binomial5, s.a)
	vec.Mul(dst.Pix, dst.Pix, m.moving.Pix)
}

// evenHills divides the map by a mix of its highest value nearby and overall, so that movers
// which touch do not starve one another.
func (s *standout) evenHills(dst *plane.Plane, share float32) {
	top, nearby := vec.Largest(dst.Pix)+tiny, s.b
	copy(nearby.Pix, dst.Pix)
	nearby.Dilate(1, s.a)
	nearby.Dilate(2, s.a)
	nearby.Blur(plane.Binomial5, s.a)
	vec.Ratio(dst.Pix, dst.Pix, nearby.Pix, 0, share/top, 1-share)
}

// preferReliable favours the pixels whose velocity is trusted, and heads the way of those
// around it.
func (s *standout) preferReliable(dst *plane.Plane, sc *scene) {
	m := sc.movers
	s.b.SetBlurred(s.trust, plane.Binomial5, s.a)
	vec.Affine(s.b.Pix, s.b.Pix, 1, leastTrust)
	vec.Mul(dst.Pix, dst.Pix, s.b.Pix)

	for _, axis := range [...][2]*plane.Plane{{m.u, s.a}, {m.v, s.b}} {
		vec.Mul(s.heading[mapLevel].Pix, axis[0].Pix, m.moving.Pix)
		sc.scaler.Build(s.heading, mapLevel)
		s.heading[headingLevel].Blur(plane.Binomial9, sc.tracker.flows[headingLevel].scratch)
		sc.scaler.Expand(axis[1], mapLevel, s.heading[headingLevel], headingLevel)
	}
	vec.Aligned(dst.Pix, dst.Pix, m.u.Pix, m.v.Pix, s.a.Pix, s.b.Pix, sidewaysPenalty)
}

// shareOut brings the movers' masses in the finished map closer together, so that each
// gets its samples.
func shareOut(m *plane.Plane, sc *scene) {
	found := sc.movers.found
	for i := range found.blobs {
		found.blobs[i].weight = 0
	}
	var most float32
	for _, r := range found.runs {
		found.blobs[r.blob].weight += r.sum(m)
		most = max(most, found.blobs[r.blob].weight)
	}
	for i, b := range found.blobs {
		if b.weight > 0 {
			power := evenMovers * fairness(sc.background) * float32(b.area) / float32(b.area+smallMover)
			found.blobs[i].weight = float32(math.Pow(float64(most)/float64(b.weight), float64(power)))
		}
	}
	for _, r := range found.runs {
		vec.Affine(r.of(m), r.of(m), found.blobs[r.blob].weight, 0)
	}
}
