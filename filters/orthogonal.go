package filters

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/internal/kernel/dense"
)

// Overlap returns the largest normalised product of two of the bank's filters: 0
// for an orthogonal bank, and 0.034 for the printed Laguerre bank.
func (b *Bank) Overlap() (largest float64) {
	gram := dense.Product(b.weights.T(), b.weights)
	for i := range b.Outputs() {
		for j := range i {
			if lengths := math.Sqrt(gram.At(i, i) * gram.At(j, j)); lengths > 0 {
				largest = max(largest, math.Abs(gram.At(i, j))/lengths)
			}
		}
	}
	return largest
}

// GramSchmidt returns an orthonormal bank with the same mean, whose first n filters
// span what the first n of this bank do. It refuses filters that depend on each other.
func (b *Bank) GramSchmidt() (*Bank, error) {
	// What is left of a filter below this share is the rounding of a saved table.
	const dependent = 1e-6
	filters := mat.DenseCopyOf(b.weights.T())
	for i := range b.Outputs() {
		filter := filters.RawRowView(i)
		before := floats.Norm(filter, 2)
		for range 2 { // the second pass removes the rounding errors of the first
			for j := range i {
				floats.AddScaled(filter, -floats.Dot(filter, filters.RawRowView(j)), filters.RawRowView(j))
			}
		}
		after := floats.Norm(filter, 2)
		if after <= dependent*before {
			return nil, fmt.Errorf("filter %d of %s is zero or a combination of those before it", i+1, b.name)
		}
		floats.Scale(1/after, filter)
	}
	return New(b.name, b.mean, filters.T(), Origin{Method: "gram-schmidt", Base: b.id, Model: b.origin.Model})
}
