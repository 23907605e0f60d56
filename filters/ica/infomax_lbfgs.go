package ica

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	memorySize = 7
	// minCurvature keeps the preconditioner positive definite.
	minCurvature = 0.01
)

// memory holds L-BFGS's latest steps, oldest first. gonum's L-BFGS cannot serve:
// it takes no preconditioner, and these coordinates move with W.
type memory []secant

type secant struct {
	step, gradientChange []float64
	curvature            float64
}

func (m *memory) remember(step, gradientChange []float64) {
	if curvature := floats.Dot(step, gradientChange); curvature > 0 {
		*m = append((*m)[max(0, len(*m)+1-memorySize):], secant{step, gradientChange, curvature})
	}
}

// direction returns the estimated inverse Hessian times the gradient.
func (m memory) direction(p *point) []float64 {
	q, shares := slices.Clone(p.gradient), make([]float64, len(m))
	for i, s := range slices.Backward(m) {
		shares[i] = floats.Dot(s.step, q) / s.curvature
		floats.AddScaled(q, -shares[i], s.gradientChange)
	}
	precondition(q, p.hessian, p.w.RawMatrix().Rows, minCurvature)
	for i, s := range m {
		floats.AddScaled(q, shares[i]-floats.Dot(s.gradientChange, q)/s.curvature, s.step)
	}
	return q
}

// precondition solves, in place, the Hessian that independent outputs would have.
// It couples only entries (i, j) and (j, i), by the block [hᵢⱼ 1; 1 hⱼᵢ].
func precondition(q, h []float64, k int, floor float64) {
	for i := range k {
		q[i*k+i] /= h[i*k+i] + 1
		for j := range i {
			ij, ji := i*k+j, j*k+i
			a, b := h[ij], h[ji]
			smallest := (a + b - math.Sqrt((a-b)*(a-b)+4)) / 2
			lift := max(0, floor-smallest)
			a, b = a+lift, b+lift
			q[ij], q[ji] = (b*q[ij]-q[ji])/(a*b-1), (a*q[ji]-q[ij])/(a*b-1)
		}
	}
}
