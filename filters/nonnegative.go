package filters

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// target is features to be explained as a sum of signatures. Least squares needs
// only the products of these vectors, not the vectors themselves.
type target struct {
	gram     *mat.Dense
	products []float64 // with each signature
	squared  float64   // with itself

	// The Cholesky factor of the active signatures' products, and the target in the
	// orthonormal basis that it implies. Sets that share a start share these rows,
	// which makes trying thousands of sets cheap.
	factor      [Channels][Channels]float64
	coordinates [Channels]float64
}

func (t *target) residual(explained float64) float64 { return math.Sqrt(max(0, 1-explained/t.squared)) }

// extend factorises the last of active, given that those before it are done. It
// reports false if that signature is a combination of the others.
func (t *target) extend(active []int) bool {
	last := len(active) - 1
	gram, row := t.gram.RawRowView(active[last]), &t.factor[last]
	power, coordinate := gram[active[last]], t.products[active[last]]
	for j, c := range active[:last] {
		sum := gram[c]
		for k := range j {
			sum -= row[k] * t.factor[j][k]
		}
		row[j] = sum / t.factor[j][j]
		power -= row[j] * row[j]
		coordinate -= row[j] * t.coordinates[j]
	}
	if power <= 1e-10*gram[active[last]] {
		return false
	}
	row[last] = math.Sqrt(power)
	t.coordinates[last] = coordinate / row[last]
	return true
}

// explained returns the squared length of the fit by the first n factorised signatures.
func (t *target) explained(n int) (sum float64) {
	for _, c := range t.coordinates[:n] {
		sum += c * c
	}
	return sum
}

// amplitudes returns the least-squares fit by the first n factorised signatures.
func (t *target) amplitudes(n int) []float64 {
	x := slices.Clone(t.coordinates[:n])
	for i := n - 1; i >= 0; i-- {
		for j := i + 1; j < n; j++ {
			x[i] -= t.factor[j][i] * x[j]
		}
		x[i] /= t.factor[i][i]
	}
	return x
}

// search appends every way of filling active to its capacity with later channels
// that fits within tolerance, with positive amplitudes.
func (t *target) search(fits []Estimate, active []int, tolerance float64) []Estimate {
	first, n := 0, len(active)+1
	if n > 1 {
		first = active[n-2] + 1
	}
	active = active[:n]
	for c := first; c < len(t.products); c++ {
		active[n-1] = c
		switch {
		case !t.extend(active):
		case n < cap(active):
			fits = t.search(fits, active, tolerance)
		case t.explained(n) >= (1-tolerance*tolerance)*t.squared:
			if x := t.amplitudes(n); floats.Min(x) > 0 {
				fits = append(fits, Estimate{slices.Clone(active), x, t.residual(t.explained(n))})
			}
		}
	}
	return fits
}

// leastSquares is Lawson and Hanson's non-negative least squares. It uses at most
// as many channels as there are features.
func (t *target) leastSquares() Estimate {
	x := make([]float64, len(t.products))
	var active []int
	for range 3 * len(x) {
		best, steepest := -1, 1e-7*math.Sqrt(t.squared)
		for c := range x {
			slope := (t.products[c] - floats.Dot(t.gram.RawRowView(c), x)) / math.Sqrt(t.gram.At(c, c))
			if x[c] == 0 && slope > steepest {
				best, steepest = c, slope
			}
		}
		if best < 0 || !t.extend(append(active, best)) {
			break
		}
		active = t.advance(x, append(active, best))
	}
	estimate := Estimate{Active: slices.Sorted(slices.Values(active)), Residual: t.residual(t.explained(len(active)))}
	for _, c := range estimate.Active {
		estimate.Amplitudes = append(estimate.Amplitudes, x[c])
	}
	return estimate
}

// advance moves x to the fit by the active channels, dropping each that reaches zero on the way.
func (t *target) advance(x []float64, active []int) []int {
	for {
		fit := t.amplitudes(len(active))
		share, blocked := 1.0, -1
		for i, c := range active {
			if reach := x[c] / (x[c] - fit[i]); fit[i] < 0 && reach <= share {
				share, blocked = reach, i
			}
		}
		for i, c := range active {
			x[c] += share * (fit[i] - x[c])
		}
		if blocked < 0 {
			return active
		}
		x[active[blocked]] = 0
		active = slices.Delete(active, blocked, blocked+1)
		for n := blocked + 1; n <= len(active); n++ {
			t.extend(active[:n])
		}
	}
}
