package plane

import "github.com/kinesix/kinesix/internal/kernel/vec"

// Warp sets each pixel of p to what src has share times (u, v) further on, held inside src.
func (p *Plane) Warp(src, u, v *Plane, share float32) { p.WarpWindow(0, 0, src, u, v, share) }

// WarpWindow is Warp for the part of src that p, u and v cover when their top left corner
// is at (left, top).
func (p *Plane) WarpWindow(left, top int, src, u, v *Plane, share float32) {
	for y := range p.Height {
		start := y * p.Stride
		src.warp(p.Pix[start:][:WholeVectors(p.Width)], left, top+y, u.Pix[start:], v.Pix[start:], share)
	}
}

// WarpRun is Warp for the pixels of row y from left up to right, and a few after them.
func (p *Plane) WarpRun(y, left, right int, src, u, v *Plane, share float32) {
	src.warp(p.from(left, y)[:WholeVectors(right-left)], left, y, u.from(left, y), v.from(left, y), share)
}

func (p *Plane) warp(dst []float32, left, y int, u, v []float32, share float32) {
	vec.Warp(dst, p.columns[left:], u, v, p.from(0, 0), p.Stride, float32(y), share, float32(p.Width-1), float32(p.Height-1))
}
