package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// Speeds here are in pixels of the map's level per reference frame, and
// brightness runs from 0 to 1. The values were tuned on BenchmarkDirection's kind
// of trial.
const (
	briskSpeed       = 0.25 // against the background; it scores a half
	backgroundSpread = 0.1  // speeds this close count as the same motion

	faintGradient = 0.001 // below it a velocity is hardly to be trusted
	faintChange   = 0.002 // below it a pixel hardly differs from the background
	misfitPenalty = 15    // for change that the velocity does not explain
	edgePenalty   = 0.1   // for contrast in one direction, along which motion is unknown
	rim           = 4     // pixels from the edge over which trust fades

	faintObject   = 0.003 // a map that peaks below it shows no object
	panShare      = 0.05  // what a moving background scores when there is none
	faintStandout = 0.001 // a map that peaks below it is noise
)

// standout is the default model's share of the saliency map. It is high where
// something moves against the background and its velocity is well measured.
type standout struct {
	misfit, trust, a, b *plane.Plane
	inside              *plane.Plane // falls toward the edges, where part of every neighbourhood is missing
}

func newStandout(like *plane.Plane) *standout {
	s := &standout{like.Like(), like.Like(), like.Like(), like.Like(), like.Like()}
	fade := func(i, size int) float32 { return min((float32(min(i, size-1-i))+0.5)/rim, 1) }
	for y := range like.Height {
		for x := range like.Width {
			s.inside.Row(y)[x] = fade(x, like.Width) * fade(y, like.Height)
		}
	}
	return s
}

// draw fills dst, from 0 to 1. gain turns f's speeds to the reference frame rate.
func (s *standout) draw(dst *plane.Plane, f *flow, gain float32) {
	s.judge(f)
	u, v := s.background(f, backgroundSpread/gain)

	brisk := briskSpeed / gain
	vec.SquaredDistance(dst.Pix, f.u.Pix, f.v.Pix, u, v)
	vec.Ratio(dst.Pix, dst.Pix, dst.Pix, 1, 0, brisk*brisk)
	vec.Mul(dst.Pix, dst.Pix, s.trust.Pix)

	// Pooling spreads a velocity past the object. Keep the pixels whose own change
	// the background's motion does not explain.
	unexplained := s.a.Pix
	vec.Combine(unexplained, f.gx.Pix, f.gy.Pix, u, v)
	squaredDifference(unexplained, f.drop.Pix)
	vec.Ratio(unexplained, unexplained, s.misfit.Pix, 1, misfitPenalty, faintChange*faintChange)
	vec.Mul(dst.Pix, dst.Pix, unexplained)

	// On an outline two motions mix, so draw back from it.
	dst.Erode(s.a)
	dst.Blur(plane.Binomial5, s.a)
	dst.Isolate()

	// With nothing but a pan in view, what stands out is mere error. Then the points
	// should go wherever the pan is well measured.
	pan := float32(u*u) + float32(v*v)
	absence := faintObject / (faintObject + vec.Largest(dst.Pix))
	vec.Combine(dst.Pix, dst.Pix, s.trust.Pix, 1, panShare*absence*pan/(pan+float32(brisk*brisk)))
	vec.Rectify(dst.Pix, dst.Pix, 1/(vec.Largest(dst.Pix)+faintStandout))
}

// judge trusts a velocity that explains the change around it, where there is
// contrast in both directions.
func (s *standout) judge(f *flow) {
	vec.Products(s.misfit.Pix, f.gx.Pix, f.u.Pix, f.gy.Pix, f.v.Pix, 1)
	squaredDifference(s.misfit.Pix, f.drop.Pix)
	s.misfit.Blur(plane.Binomial3, s.a)

	// Determinant over trace is about the weaker direction's squared gradient.
	weaker, trace := s.a.Pix, s.b.Pix
	vec.Products(weaker, f.xx.Pix, f.yy.Pix, f.xy.Pix, f.xy.Pix, -1)
	vec.Combine(trace, f.xx.Pix, f.yy.Pix, 1, 1)
	vec.Ratio(weaker, weaker, trace, 0, 1, tiny)
	doubt := trace
	vec.Combine(doubt, trace, s.misfit.Pix, edgePenalty, misfitPenalty)
	vec.Ratio(s.trust.Pix, weaker, doubt, 1, 1, faintGradient*faintGradient)
	vec.Mul(s.trust.Pix, s.trust.Pix, s.inside.Pix) // which also clears the padding
}

// background returns the velocity that most of the picture shares: a mean that
// starts from rest and again and again weighs down the pixels far from it.
func (s *standout) background(f *flow, spread float32) (u, v float32) {
	weight := s.a.Pix
	for range 4 {
		vec.SquaredDistance(weight, f.u.Pix, f.v.Pix, u, v)
		vec.Ratio(weight, s.trust.Pix, weight, 0, 1, spread*spread)
		total := vec.Sum(weight) + tiny
		u, v = vec.Dot(weight, f.u.Pix)/total, vec.Dot(weight, f.v.Pix)/total
	}
	return u, v
}

// squaredDifference sets a = (a - b)².
func squaredDifference(a, b []float32) {
	vec.Combine(a, a, b, 1, -1)
	vec.Mul(a, a, a)
}
