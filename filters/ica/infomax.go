package ica

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/internal/kernel/dense"
)

// Nonlinearity is infomax's score function f.
type Nonlinearity string

// The nonlinearities.
const (
	Logistic Nonlinearity = "logistic" // 2/(1+exp(-y)) - 1, as in Bell and Sejnowski (1995)
	Tanh     Nonlinearity = "tanh"
)

// gain returns the g for which the score is tanh(g y).
func (f Nonlinearity) gain() (float32, error) {
	switch f {
	case Logistic, "":
		return 0.5, nil
	case Tanh:
		return 1, nil
	}
	return 0, fmt.Errorf("nonlinearity %q is not logistic or tanh", f)
}

// Solver is a way of minimising infomax's loss. Both end at the same kind of point.
type Solver string

// The solvers.
const (
	// NaturalGradient is the rule ΔW = η (I - E[f(y) yᵀ]) W, with a rate η that
	// grows while the loss falls and is halved when it would not.
	NaturalGradient Solver = "natural"
	// LBFGS is L-BFGS in the same relative coordinates, preconditioned as in Picard.
	LBFGS Solver = "lbfgs"
)

// DefaultInfomaxTolerance is about the sampling error of a gradient over 10⁸ samples.
const DefaultInfomaxTolerance = 1e-4

// InfomaxOptions are Infomax's settings. The zero value is usable.
type InfomaxOptions struct {
	// Nonlinearity is Logistic by default.
	Nonlinearity Nonlinearity
	// Solver is LBFGS by default.
	Solver Solver
	// Extended gives outputs with lighter tails than a Gaussian's a density of their
	// own (Lee, Girolami and Sejnowski, 1999). Plain infomax cannot separate them.
	Extended bool
	// Start is the first unmixing matrix: by default the identity.
	Start *mat.Dense
	// Tolerance bounds every entry of I - E[f(y) yᵀ]. The default is DefaultInfomaxTolerance.
	Tolerance float64
	// MaxIterations is 5000 by default.
	MaxIterations int
	// Progress, if set, is called after each iteration. An error from it stops the solver.
	Progress func(progress Result, loss float64) error
}

// Infomax runs Bell and Sejnowski's ICA. It reads the data once for each trial step
// and keeps none of it. Its large products go through blas32. Whatever the error,
// the result holds the best matrix so far, from which a later call can start.
func Infomax(ctx context.Context, p Problem, options InfomaxOptions) (Result, error) {
	k, _ := p.Whitening.Dims()
	tolerance, limit := cmp.Or(options.Tolerance, DefaultInfomaxTolerance), cmp.Or(options.MaxIterations, 5000)
	result := Result{Unmixing: cmp.Or(options.Start, dense.Identity(k))}
	gain, err := options.Nonlinearity.gain()
	if err != nil {
		return result, err
	}
	solver := cmp.Or(options.Solver, LBFGS)
	if solver != LBFGS && solver != NaturalGradient {
		return result, fmt.Errorf("solver %q is not lbfgs or natural", solver)
	}

	d := &descent{objective: objective{Problem: p, gain: gain, light: make([]bool, k), hessian: solver == LBFGS}, rate: 0.5}
	err = d.start(ctx, result.Unmixing)
	for switches := 0; err == nil; {
		if result.Residual = d.residual(); result.Residual < tolerance {
			// An output close to Gaussian could change sides for ever.
			if switches++; !options.Extended || switches > k+1 || !d.matchDensities() {
				break
			}
			err = d.start(ctx, result.Unmixing)
			continue
		}
		var moved bool
		if result.Iterations < limit {
			moved, err = d.step(ctx)
		}
		if !moved {
			return result, cmp.Or[error](err, &ConvergenceError{"infomax", result.Iterations, 0, result.Residual, tolerance})
		}
		result = Result{Unmixing: d.here.w, Iterations: result.Iterations + 1, Residual: d.residual()}
		if options.Progress != nil {
			err = options.Progress(result, d.here.loss)
		}
	}
	return result, err
}

// descent is a solver's state.
type descent struct {
	objective
	here   *point
	rate   float64 // of the natural gradient
	memory memory  // of L-BFGS
}

func (d *descent) start(ctx context.Context, w *mat.Dense) (err error) {
	d.memory = nil
	d.here, err = d.at(ctx, w)
	return err
}

func (d *descent) residual() float64 { return floats.Norm(d.here.gradient, math.Inf(1)) }

// matchDensities gives each output the density that suits its tails, and reports
// whether any changed.
func (d *descent) matchDensities() (changed bool) {
	for i, heaviness := range d.here.heaviness {
		changed = changed || d.light[i] != (heaviness < 0)
		d.light[i] = heaviness < 0
	}
	return changed
}

// step reports false if no step lowers the loss.
func (d *descent) step(ctx context.Context) (bool, error) {
	from := d.here
	if !d.hessian {
		size, err := d.search(ctx, from.gradient, d.rate)
		d.rate = 1.2 * size
		return size > 0, err
	}
	direction := d.memory.direction(from)
	size, err := d.search(ctx, direction, 1)
	if size == 0 && err == nil && len(d.memory) > 0 {
		d.memory = nil
		return d.step(ctx)
	}
	if size > 0 {
		floats.Scale(-size, direction)
		d.memory.remember(direction, floats.SubTo(make([]float64, len(direction)), d.here.gradient, from.gradient))
	}
	return size > 0, err
}

// search moves to (I - size x uphill) W, halving size until the loss falls. It
// returns the size taken, or 0.
func (d *descent) search(ctx context.Context, uphill []float64, size float64) (float64, error) {
	const halvings = 12
	k := len(d.light)
	change := dense.Product(mat.NewDense(k, k, uphill), d.here.w)
	for range halvings {
		var w mat.Dense
		w.Scale(-size, change)
		w.Add(&w, d.here.w)
		next, err := d.at(ctx, &w)
		if err != nil {
			return 0, err
		}
		fall := d.here.loss - next.loss
		if math.Abs(fall) < 1e-6*math.Sqrt(float64(k)) {
			// So small a fall drowns in float32 rounding; the slopes at both ends still tell.
			fall = floats.Dot(uphill, d.here.gradient) + floats.Dot(uphill, next.gradient)
		}
		if fall > 0 {
			d.here = next
			return size, nil
		}
		size /= 2
	}
	return 0, nil
}

// InfomaxLoss returns what Infomax minimises, -log|det W| + E[Σ ρ(y)], for one matrix.
func InfomaxLoss(ctx context.Context, p Problem, f Nonlinearity, unmixing *mat.Dense) (float64, error) {
	gain, err := f.gain()
	if err != nil {
		return 0, err
	}
	k, _ := unmixing.Dims()
	here, err := (&objective{Problem: p, gain: gain, light: make([]bool, k)}).at(ctx, unmixing)
	if err != nil {
		return 0, err
	}
	return here.loss, nil
}
