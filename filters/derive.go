package filters

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/optimize"

	"github.com/kinesix/kinesix/internal/kernel/dense"
)

// DeriveOptions are Derive's settings. The zero value follows the paper.
type DeriveOptions struct {
	// Degree is the highest Laguerre polynomial used, from 1 to 5. The default is 3:
	// each arm of the printed bank is a cubic in the scale.
	Degree int
	// Seed, unless 0, starts from random profiles, which leads to another of the
	// many solutions. By default they start, like the paper's, at the extreme scales.
	Seed uint64
}

// symmetries are the printed bank's: for each filter, the sign of its profile on
// the right, up, left and down arms, and the end of the scales that it favours.
var symmetries = [...]struct {
	signs [Directions]float64
	fine  bool
}{
	{[...]float64{-1, 1, 1, -1}, false},
	{[...]float64{-1, -1, 1, 1}, false},
	{[...]float64{1, -1, -1, 1}, true},
	{[...]float64{1, 1, -1, -1}, true},
	{[...]float64{-1, -1, -1, -1}, false},
	{[...]float64{-1, -1, -1, -1}, true},
}

// Derive builds a semi-orthonormal bank the paper's way. Each filter is a sum of
// Laguerre polynomials over the scales, repeated on the four directions with fixed
// signs. Conjugate gradient with Powell's restarts then minimises |WᵀW - I|².
func Derive(options DeriveOptions) (*Bank, error) {
	degree := cmp.Or(options.Degree, 3)
	if degree < 1 || degree >= Scales {
		return nil, fmt.Errorf("degree %d is not between 1 and %d", degree, Scales-1)
	}
	form := laguerreForm{laguerreBasis(degree)}
	start, err := form.start(options.Seed)
	if err != nil {
		return nil, err
	}
	const tolerance = 1e-9
	result, err := optimize.Minimize(
		optimize.Problem{Func: form.loss, Grad: form.gradient}, start,
		&optimize.Settings{GradientThreshold: tolerance, MajorIterations: 100_000, Converger: optimize.NeverTerminate{}},
		// A threshold of -1 turns off gonum's own test for a restart.
		&optimize.CG{Variant: &powellRestarts{}, AngleRestartThreshold: -1, GradStopThreshold: tolerance},
	)
	if err = cmp.Or(err, result.Status.Err()); err != nil {
		return nil, fmt.Errorf("conjugate gradient stopped at a loss of %.2g: %w", result.F, err)
	}
	origin := Origin{Method: "derive", Degree: degree, Seed: options.Seed, Tolerance: tolerance, Iterations: result.MajorIterations}
	return New("derived", nil, form.weights(result.X), origin)
}

// powellRestarts forgets the last direction once successive gradients are far from
// orthogonal, which is the test of Powell (1977).
type powellRestarts struct{ optimize.HestenesStiefel }

func (p *powellRestarts) Beta(gradient, lastGradient, lastDirection []float64) float64 {
	if math.Abs(floats.Dot(gradient, lastGradient)) >= 0.2*floats.Dot(gradient, gradient) {
		return 0
	}
	return p.HestenesStiefel.Beta(gradient, lastGradient, lastDirection)
}

// laguerreBasis holds L_k(scale) at (k, scale).
func laguerreBasis(degree int) *mat.Dense {
	basis := mat.NewDense(degree+1, Scales, nil)
	for scale := range Scales {
		x, last, this := float64(scale), 0.0, 1.0
		for k := range degree + 1 {
			basis.Set(k, scale, this)
			n := float64(k)
			last, this = this, ((2*n+1-x)*this-n*last)/(n+1)
		}
	}
	return basis
}

// laguerreForm maps coefficients, a run of them for each filter, to a bank.
type laguerreForm struct{ basis *mat.Dense }

func (f laguerreForm) table(coefficients []float64) *mat.Dense {
	return mat.NewDense(len(symmetries), len(coefficients)/len(symmetries), coefficients)
}

// start fits the polynomials to a first profile for each filter.
func (f laguerreForm) start(seed uint64) ([]float64, error) {
	random := rand.New(rand.NewPCG(seed, 0xde))
	var fine, coarse [Scales]float64
	for scale := range Scales {
		fine[scale], coarse[scale] = math.Exp(-float64(scale))/2, math.Exp(float64(scale+1-Scales))/2
		if seed != 0 {
			fine[scale], coarse[scale] = random.NormFloat64()/5, random.NormFloat64()/5
		}
	}
	profiles := mat.NewDense(Scales, len(symmetries), nil)
	for filter, symmetry := range symmetries {
		if profiles.SetCol(filter, coarse[:]); symmetry.fine {
			profiles.SetCol(filter, fine[:])
		}
	}
	var coefficients mat.Dense
	err := coefficients.Solve(f.basis.T(), profiles)
	return mat.DenseCopyOf(coefficients.T()).RawMatrix().Data, err
}

func (f laguerreForm) weights(coefficients []float64) *mat.Dense {
	profiles := dense.Product(f.table(coefficients), f.basis)
	w := mat.NewDense(Channels, len(symmetries), nil)
	w.Apply(func(channel, filter int, _ float64) float64 {
		return symmetries[filter].signs[channel/Scales] * profiles.At(filter, channel%Scales)
	}, w)
	return w
}

// departure returns WᵀW - I.
func departure(w *mat.Dense) *mat.Dense {
	d := dense.Product(w.T(), w)
	d.Sub(d, dense.Identity(len(symmetries)))
	return d
}

func (f laguerreForm) loss(coefficients []float64) float64 {
	d := departure(f.weights(coefficients)).RawMatrix().Data
	return floats.Dot(d, d)
}

func (f laguerreForm) gradient(dst, coefficients []float64) {
	w := f.weights(coefficients)
	byWeight := dense.Product(w, departure(w))
	byProfile := mat.NewDense(len(symmetries), Scales, nil)
	for filter, symmetry := range symmetries {
		for channel := range Channels {
			byProfile.RawRowView(filter)[channel%Scales] += 4 * symmetry.signs[channel/Scales] * byWeight.At(channel, filter)
		}
	}
	f.table(dst).Mul(byProfile, f.basis.T())
}
