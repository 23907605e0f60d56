// Package mixture makes samples from known independent sources, to test ICA with.
package mixture

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Source draws one value, with about unit variance.
type Source func(*rand.Rand) float64

// Laplace has heavier tails than a Gaussian.
func Laplace(r *rand.Rand) float64 { return (r.ExpFloat64() - r.ExpFloat64()) / math.Sqrt2 }

// Uniform has lighter tails than a Gaussian.
func Uniform(r *rand.Rand) float64 { return (r.Float64() - 0.5) * math.Sqrt(12) }

// Skewed is one-sided, like a rectified channel.
func Skewed(r *rand.Rand) float64 { return r.ExpFloat64() }

// Six returns six sources of all three kinds.
func Six() []Source { return []Source{Laplace, Uniform, Skewed, Laplace, Uniform, Skewed} }

// New returns samples of dims values each, which are mixing x sources plus Gaussian
// noise of the given deviation, and the random mixing matrix.
func New(seed uint64, samples, dims int, noise float64, sources ...Source) (values []float32, mixing *mat.Dense) {
	r := rand.New(rand.NewPCG(seed, 7))
	mixing = mat.NewDense(dims, len(sources), nil)
	mixing.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, mixing)
	values = make([]float32, 0, samples*dims)
	drawn := make([]float64, len(sources))
	for range samples {
		for i, source := range sources {
			drawn[i] = source(r)
		}
		for i := range dims {
			values = append(values, float32(floats.Dot(mixing.RawRowView(i), drawn)+noise*r.NormFloat64()))
		}
	}
	return values, mixing
}
