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
	u, v *plane.Plane // rightward and downward

	// The two frames, each moved half-way toward the other.
	before, after *plane.Plane
	// Each pixel says that gx u + gy v = drop, the fall in brightness.
	gx, gy, drop *plane.Plane
	// The pooled products of gx and gy.
	xx, xy, yy *plane.Plane

	// alias is how much of the contrast here may have leaked from the finer level.
	alias *plane.Plane

	top, bottom      int          // the rows whose velocity is wanted
	xs, ys           *plane.Plane // where each pixel lies on the level
	p, q, r, scratch *plane.Plane
}

func newFlow(width, height int) *flow {
	f := &flow{bottom: height}
	for _, p := range []**plane.Plane{
		&f.u, &f.v, &f.before, &f.after, &f.gx, &f.gy, &f.drop,
		&f.xx, &f.xy, &f.yy, &f.alias, &f.xs, &f.ys, &f.p, &f.q, &f.r, &f.scratch,
	} {
		*p = plane.New(width, height)
	}
	plane.Ramps(f.xs, f.ys)
	return f
}

// measure finds the velocity between two band-passed frames. On entry u and v
// hold the next coarser level's velocity, which is half of it in this level's
// pixels. That is only where the search starts: a scale with no contrast of its
// own still comes out as 0.
func (f *flow) measure(previous, current *plane.Plane, config MotionConfig) {
	f.warp(f.before, previous, -1)
	f.warp(f.after, current, 1)

	sum := f.scratch
	vec.Combine(sum.Pix, f.before.Pix, f.after.Pix, 1, 1)
	sum.Extend()
	f.gx.FilterAcross(sum, halfSlope)
	f.gy.FilterDown(sum, halfSlope)

	remaining, undone := f.p, f.q
	vec.Combine(remaining.Pix, f.before.Pix, f.after.Pix, 1, -1)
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

	wanted := func(p *plane.Plane) []float32 { return p.Pix[f.top*p.Stride : f.bottom*p.Stride] }
	vec.Solve(wanted(f.u), wanted(f.v), wanted(f.xx), wanted(f.xy), wanted(f.yy), wanted(f.r), wanted(f.p), wanted(f.q))
}

func (f *flow) warp(dst, src *plane.Plane, share float32) {
	vec.Combine(f.p.Pix, f.xs.Pix, f.u.Pix, 1, share)
	vec.Combine(f.q.Pix, f.ys.Pix, f.v.Pix, 1, share)
	dst.Warp(src, f.p, f.q)
}

func (f *flow) pool(dst, a, b *plane.Plane) {
	vec.Mul(dst.Pix, a.Pix, b.Pix)
	dst.BlurRows(f.top, f.bottom, plane.Binomial9, f.scratch)
}
