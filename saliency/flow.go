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

	top, bottom      int          // the rows whose velocity is wanted
	xs, ys           *plane.Plane // where each pixel lies on the level
	p, q, r, scratch *plane.Plane
}

func newFlow(width, height int) *flow {
	f := &flow{u: plane.New(width, height), bottom: height}
	f.u.Allocate(&f.v, &f.ownU, &f.ownV, &f.before, &f.after, &f.gx, &f.gy, &f.drop,
		&f.xx, &f.xy, &f.yy, &f.alias, &f.xs, &f.ys, &f.p, &f.q, &f.r, &f.scratch)
	plane.Ramps(f.xs, f.ys)
	return f
}

// measure finds the velocity between two band-passed frames. On entry u and v
// hold the next coarser level's velocity, which is half of it in this level's
// pixels. If there is a weight, it says how far each pixel counts.
func (f *flow) measure(previous, current, weight *plane.Plane, config MotionConfig) {
	f.warp(f.before, previous, -1)
	f.warp(f.after, current, 1)

	sum := f.scratch
	vec.Combine(sum.Pix, f.before.Pix, f.after.Pix, 1, 1)
	sum.Extend()
	f.gx.FilterAcross(sum, halfSlope)
	f.gy.FilterDown(sum, halfSlope)

	remaining, undone := f.p, f.q
	vec.Combine(remaining.Pix, f.before.Pix, f.after.Pix, 1, -1)
	if weight != nil {
		for _, p := range [...]*plane.Plane{f.gx, f.gy, remaining} {
			vec.Mul(p.Pix, p.Pix, weight.Pix)
		}
	}
	vec.Products(undone.Pix, f.gx.Pix, f.u.Pix, f.gy.Pix, f.v.Pix, 1)
	vec.Combine(f.drop.Pix, remaining.Pix, undone.Pix, 1, 2)

	vec.Products(f.r.Pix, f.alias.Pix, f.alias.Pix, remaining.Pix, remaining.Pix, config.ChangeDamping)
	f.r.BlurRows(f.top, f.bottom, plane.Binomial9, f.scratch)
	vec.Affine(f.r.Pix, f.r.Pix, 1, config.ContrastFloor*config.ContrastFloor)
	f.pool(f.xx, f.gx, f.gx)
	f.pool(f.xy, f.gx, f.gy)
	f.pool(f.yy, f.gy, f.gy)
	f.pool(f.p, f.gx, f.drop)
	f.pool(f.q, f.gy, f.drop)

	if f.aliased {
		f.distrustStart(config.ContrastFloor)
	}
	wanted := func(p *plane.Plane) []float32 { return p.Pix[f.top*p.Stride : f.bottom*p.Stride] }
	vec.Solve(wanted(f.u), wanted(f.v), wanted(f.ownU), wanted(f.ownV),
		wanted(f.xx), wanted(f.xy), wanted(f.yy), wanted(f.r), wanted(f.p), wanted(f.q), 2)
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

func (f *flow) warp(dst, src *plane.Plane, share float32) { f.warpAlong(dst, src, f.u, f.v, share) }

// warpAlong sets each pixel of dst to what src has share times (u, v) further on.
func (f *flow) warpAlong(dst, src, u, v *plane.Plane, share float32) {
	vec.Combine(f.p.Pix, f.xs.Pix, u.Pix, 1, share)
	vec.Combine(f.q.Pix, f.ys.Pix, v.Pix, 1, share)
	dst.Warp(src, f.p, f.q)
}

func (f *flow) pool(dst, a, b *plane.Plane) {
	vec.Mul(dst.Pix, a.Pix, b.Pix)
	dst.BlurRows(f.top, f.bottom, plane.Binomial9, f.scratch)
}
