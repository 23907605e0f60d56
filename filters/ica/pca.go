package ica

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// negligible is the share of the largest variance below which a component is
	// taken for rounding, such as that of a table saved with six digits.
	negligible = 1e-10
	// float32Rounding is the relative variance that storing a value as float32 adds.
	float32Rounding = 0x1p-48
)

// Principal is a principal component analysis.
type Principal struct {
	// Variances are those of the components, largest first.
	Variances []float64
	// Axes has a unit row for each component. Its largest entry is positive.
	Axes *mat.Dense
	// Rank is the number of components that stand above rounding.
	Rank int
}

// RankError is the refusal to whiten components that the data does not have.
type RankError struct{ Rank, Wanted int }

func (e *RankError) Error() string {
	return fmt.Sprintf("the samples have rank %d, too low for %d components", e.Rank, e.Wanted)
}

// PCA analyses the result of Moments.
func PCA(mean []float64, covariance mat.Symmetric) (*Principal, error) {
	var eigen mat.EigenSym
	if trace := mat.Trace(covariance); math.IsNaN(trace) || math.IsInf(trace, 0) {
		return nil, errors.New("the samples are not all finite")
	}
	if !eigen.Factorize(covariance, true) {
		return nil, errors.New("the covariance has no eigendecomposition")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values, dims := eigen.Values(nil), len(mean)

	p := &Principal{Variances: make([]float64, dims), Axes: mat.NewDense(dims, dims, nil)}
	for i := range dims {
		p.Variances[i] = max(0, values[dims-1-i])
		axis := mat.Col(p.Axes.RawRowView(i), dims-1-i, &vectors)
		if -floats.Min(axis) > floats.Max(axis) {
			floats.Scale(-1, axis)
		}
		floor := negligible * p.Variances[0]
		for j, m := range mean {
			floor += float32Rounding * (axis[j] * m) * (axis[j] * m)
		}
		if p.Rank == i && p.Variances[i] > floor {
			p.Rank++
		}
	}
	return p, nil
}

// Kept returns the share of the variance in the first n components.
func (p *Principal) Kept(n int) float64 { return floats.Sum(p.Variances[:n]) / floats.Sum(p.Variances) }

// Needed returns the fewest components that keep a share of the variance, or Rank
// if it takes them all.
func (p *Principal) Needed(share float64) int {
	n := 1
	for n < p.Rank && p.Kept(n) < share {
		n++
	}
	return n
}

// Whitening returns the first n axes, each scaled to give unit variance. Past the
// rank it returns a *RankError.
func (p *Principal) Whitening(n int) (*mat.Dense, error) {
	if n > p.Rank {
		return nil, &RankError{p.Rank, n}
	}
	whitening := mat.NewDense(n, len(p.Variances), nil)
	for i := range n {
		floats.ScaleTo(whitening.RawRowView(i), 1/math.Sqrt(p.Variances[i]), p.Axes.RawRowView(i))
	}
	return whitening, nil
}
