package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// halfSlope is half of the five-point derivative. Three points would understate a
// band-passed picture's gradient, and so overstate its speed, by a third.
var halfSlope = []float32{1.0 / 24, -8.0 / 24, 0, 8.0 / 24, -1.0 / 24}

// flow is the velocity at one scale, over the whole of its level or a window of
// it, in the level's own pixels per frame.
type flow struct {
	// u and v are rightward and downward. Where this scale has too little contrast to
	// tell, they stay as the coarser scales had them, while ownU and ownV fall to 0.
	u, v, ownU, ownV *plane.Plane

	// The two frames, each moved half-way toward the other.
	before, after *plane.Plane
	// Each pixel says that gx u + gy v = drop, the fall in brightness.
	gx, gy, drop *plane.Plane
	// The pooled products of gx and gy.
	xx, xy, yy *plane.Plane

	// alias is how much of the contrast here may have leaked from the finer level.
	alias   *plane.Plane
	aliased bool

	left, top        int // where it lies on its level
	first, end       int // its rows whose velocity is wanted
	p, q, r, scratch *plane.Plane
}

func newFlow(width, height int) *flow {
	f := &flow{u: plane.New(width, height), end: height}
	f.u.Allocate(&f.v, &f.ownU, &f.ownV, &f.before, &f.after, &f.gx, &f.gy, &f.drop,
		&f.xx, &f.xy, &f.yy, &f.alias, &f.p, &f.q, &f.r, &f.scratch)
	return f
}

// measure finds the velocity between two band-passed frames. On entry u and v
// hold the next coarser level's velocity, which is half of it in this level's
// pixels. If there is a weight, it says how far each pixel counts.
func (f *flow) measure(previous, current, weight *plane.Plane, config MotionConfig) {
	f.warp(f.before, previous, -1)
	f.warp(f.after, current, 1)

	sum, remaining := f.scratch, f.p
	vec.SumAndDifference(sum.Pix, remaining.Pix, f.before.Pix, f.after.Pix)
	sum.Extend()
	f.gx.FilterAcross(sum, halfSlope)
	f.gy.FilterDown(sum, halfSlope)
	if weight != nil {
		for _, p := range [...]*plane.Plane{f.gx, f.gy, remaining} {
			vec.Mul(p.Pix, p.Pix, weight.Pix)
		}
	}

	vec.Constrain(f.drop.Pix, f.r.Pix, f.gx.Pix, f.gy.Pix, f.u.Pix, f.v.Pix, remaining.Pix, f.alias.Pix, config.ChangeDamping)
	vec.Outer(f.xx.Pix, f.xy.Pix, f.yy.Pix, f.p.Pix, f.q.Pix, f.gx.Pix, f.gy.Pix, f.drop.Pix)
	for _, p := range [...]*plane.Plane{f.r, f.xx, f.xy, f.yy, f.p, f.q} {
		p.BlurRows(f.first, f.end, plane.Binomial9, f.scratch)
	}

	if f.aliased {
		f.distrustStart(config.ContrastFloor)
	}
	wanted := func(p *plane.Plane) []float32 { return p.Pix[f.first*p.Stride : f.end*p.Stride] }
	vec.Solve(wanted(f.u), wanted(f.v), wanted(f.ownU), wanted(f.ownV),
		wanted(f.xx), wanted(f.xy), wanted(f.yy), wanted(f.r), wanted(f.p), wanted(f.q), config.ContrastFloor*config.ContrastFloor, 2)
}

// distrustStart drops the coarser velocity where this scale is mostly leakage. The coarser
// ones are then too, and their error would run through all the finer scales.
func (f *flow) distrustStart(floor float32) {
	const doubt = 10
	share, leaked := f.scratch.Pix, f.alias.Pix
	vec.Mul(leaked, leaked, leaked)
	vec.Combine(share, f.xx.Pix, f.yy.Pix, 1, 1)
	vec.Rectify(share, share, 1)
	vec.Affine(share, share, 1, floor*floor)
	vec.Ratio(share, share, leaked, 1, doubt, 0)
	vec.Mul(f.u.Pix, f.u.Pix, share)
	vec.Mul(f.v.Pix, f.v.Pix, share)
}

func (f *flow) warp(dst, src *plane.Plane, share float32) {
	dst.WarpWindow(f.left, f.top, src, f.u, f.v, share)
}
