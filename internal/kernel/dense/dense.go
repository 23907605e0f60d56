// Package dense adds to gonum the few operations that the learning code needs everywhere.
package dense

import "gonum.org/v1/gonum/mat"

// Product returns a times b.
func Product(a, b mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Mul(a, b)
	return &p
}

// Identity returns the n x n identity matrix.
func Identity(n int) *mat.Dense {
	m := mat.NewDense(n, n, nil)
	for i := range n {
		m.Set(i, i, 1)
	}
	return m
}

// Convert returns a copy of the values in another precision.
func Convert[To, From ~float32 | ~float64](from []From) []To {
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = To(v)
	}
	return to
}
