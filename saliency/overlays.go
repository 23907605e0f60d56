package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

const (
	// The picture is checked each time that the background has come this far, in pixels of
	// the map's level: at once for the first few times, and then with steps between.
	leastTravel    = 0.3
	eagerChecks    = 4
	stepsBetween   = 4
	checksAveraged = 5

	// A pixel is pinned if the background's motion should have changed it by more than
	// pinnedChange, and by pinnedRatio times the energy that it did change.
	pinnedChange = 0.02
	pinnedRatio  = 5

	// An overlay lies within this share of the picture from a side, or is a line of text.
	overlayMargin = 0.2
	// More than this share of the picture is a still scene behind a large mover.
	mostOverlaid = 0.25
	// Overlays are forgotten after so many steps of a still camera, where they do no harm.
	overlayPatience = 30
)

// overlays finds clocks, logos and captions: contrast that stays exactly where it is
// while the scene behind moves.
type overlays struct {
	scaler *plane.Scaler
	found  *blobs

	anchor         *plane.Plane // an earlier frame, on the grid
	anchored       bool
	u, v           *plane.Plane // how far the background has come since
	travel         float32
	checks, waited int
	unmoved        int

	pinned, grown    *plane.Plane // the share of recent checks that found each pixel pinned
	gridU, gridV     *plane.Plane
	actual, expected plane.Pyramid
}

func newOverlays(like plane.Pyramid, scaler *plane.Scaler) *overlays {
	o := &overlays{scaler: scaler, found: newBlobs(like[mapLevel]), actual: like[:mapLevel+1].Like(), expected: like[:mapLevel+1].Like()}
	like[0].Allocate(&o.anchor, &o.gridU, &o.gridV)
	like[mapLevel].Allocate(&o.u, &o.v, &o.pinned, &o.grown)
	return o
}

func (o *overlays) any() bool { return len(o.found.runs) > 0 }

// reset forgets the overlays, and reports whether there were any.
func (o *overlays) reset() bool {
	had := o.any()
	o.anchored, o.checks, o.waited, o.unmoved = false, 0, 0, 0
	o.found.reset()
	return had
}

// watch takes a step between two frames as filmed, and reports whether the overlays
// may have changed.
func (o *overlays) watch(previous, current *plane.Plane, b *background) bool {
	if !b.prevails() {
		o.anchored = false
		o.unmoved++
		return o.unmoved > overlayPatience && o.reset()
	}
	o.unmoved, o.waited = 0, o.waited+1
	if o.checks >= eagerChecks && o.waited < stepsBetween {
		return false
	}
	if !o.anchored {
		copy(o.anchor.Pix, previous.Pix)
		clear(o.u.Pix)
		clear(o.v.Pix)
		o.anchored, o.travel = true, 0
	}
	vec.Combine(o.u.Pix, o.u.Pix, b.u.Pix, 1, 1)
	vec.Combine(o.v.Pix, o.v.Pix, b.v.Pix, 1, 1)
	if o.travel += b.speed; o.travel < leastTravel {
		return false
	}
	had := o.any()
	o.anchored, o.waited = false, 0
	o.check(current)
	o.choose()
	return had || o.any()
}

// check compares how the picture has changed since the anchor with how it would have,
// had all of it moved with the background.
func (o *overlays) check(current *plane.Plane) {
	o.scaler.Expand(o.gridU, 0, o.u, mapLevel)
	o.scaler.Expand(o.gridV, 0, o.v, mapLevel)
	o.expected[0].Warp(o.anchor, o.gridU, o.gridV, -cellsPerPixel)
	vec.SquaredDifference(o.expected[0].Pix, o.expected[0].Pix, o.anchor.Pix)
	vec.SquaredDifference(o.actual[0].Pix, current.Pix, o.anchor.Pix)
	o.scaler.Build(o.expected, 0)
	o.scaler.Build(o.actual, 0)

	now := o.grown.Pix
	vec.Ratio(now, o.expected[mapLevel].Pix, o.actual[mapLevel].Pix, 0, pinnedRatio, pinnedChange*pinnedChange)
	vec.Affine(now, now, 1, -0.5)
	vec.Clamp(now, now, tiny, 1)
	o.checks++
	rate := 1 / float32(min(o.checks, checksAveraged))
	vec.Combine(o.pinned.Pix, o.pinned.Pix, now, 1-rate, rate)
}

func (o *overlays) choose() {
	const mostChecks = 0.7
	copy(o.grown.Pix, o.pinned.Pix)
	o.grown.Dilate(1, o.actual[mapLevel])
	o.grown.Dilate(1, o.actual[mapLevel])
	o.found.find(o.grown, mostChecks)
	o.found.keep(func(i int) bool { return o.isOverlay(o.found.blobs[i]) })
	area := 0
	for _, r := range o.found.runs {
		area += r.right - r.left
	}
	if float32(area) > mostOverlaid*float32(o.grown.Width*o.grown.Height) {
		o.found.reset()
	}
}

// isOverlay goes by place and shape, since a subject that the camera follows closely is
// pinned too.
func (o *overlays) isOverlay(b blob) bool {
	width, height := float32(o.grown.Width), float32(o.grown.Height)
	across, down := float32(b.right-b.left), float32(b.bottom-b.top)
	x, y := float32(b.left+b.right)/2/width, float32(b.top+b.bottom)/2/height
	aside := min(y, 1-y) < overlayMargin || min(x, 1-x) < overlayMargin && across < width/3
	line := across > 1.5*down && down < height/4 && o.checks > eagerChecks
	return aside && down < height/3 || line
}

// draw sets the overlays' cells of the grid to 0.
func (o *overlays) draw(open *plane.Plane) {
	for _, r := range o.found.runs {
		open.FillRect(2*r.left, 2*r.y, min(2*r.right, open.Width), min(2*r.y+2, open.Height), 0)
	}
}
