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

// gains holds the g for which each score is tanh(g y).
var gains = map[Nonlinearity]float32{Logistic: 0.5, Tanh: 1}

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
	// Rounds of steps on small batches come first, for which the samples must be in
	// random order. With hundreds of dimensions they get near a minimum many times
	// sooner than the Solver, but cannot tell that they have. RoundsDone is how many
	// of them Start has had: rounds that are stopped and resumed give the same result.
	Rounds, RoundsDone int
	// Tolerance bounds every entry of I - E[f(y) yᵀ]. The default is DefaultInfomaxTolerance.
	Tolerance float64
	// MaxIterations is 5000 by default.
	MaxIterations int
	// Progress, if set, is called after each round and iteration. An error from it stops the solver.
	Progress func(Result) error
}

// Infomax runs Bell and Sejnowski's ICA. It reads the data once for each trial step
// and keeps none of it. Its large products go through blas32. Whatever the error,
// the result holds the best matrix so far, from which a later call can start.
func Infomax(ctx context.Context, p Problem, options InfomaxOptions) (Result, error) {
	k, _ := p.Whitening.Dims()
	options.Solver = cmp.Or(options.Solver, LBFGS)
	options.Tolerance = cmp.Or(options.Tolerance, DefaultInfomaxTolerance)
	options.MaxIterations = cmp.Or(options.MaxIterations, 5000)
	if options.Progress == nil {
		options.Progress = func(Result) error { return nil }
	}
	s := &infomax{
		InfomaxOptions: options,
		objective:      objective{Problem: p, gain: gains[cmp.Or(options.Nonlinearity, Logistic)], light: make([]bool, k)},
		result:         Result{Unmixing: cmp.Or(options.Start, dense.Identity(k)), Rounds: options.RoundsDone},
		rate:           0.5,
	}
	if s.gain == 0 {
		return s.result, fmt.Errorf("nonlinearity %q is not logistic or tanh", s.Nonlinearity)
	}
	if s.Solver != LBFGS && s.Solver != NaturalGradient {
		return s.result, fmt.Errorf("solver %q is not lbfgs or natural", s.Solver)
	}
	for s.result.Rounds < s.Rounds {
		if err := s.anneal(ctx); err != nil {
			return s.result, err
		}
	}
	for switches := 0; ; switches++ {
		// An output close to Gaussian could change sides for ever.
		if err := s.descend(ctx); err != nil || !s.Extended || switches > k || !s.matchDensities() {
			return s.result, err
		}
	}
}

type infomax struct {
	InfomaxOptions
	objective
	result Result
	here   *point
	rate   float64 // of the natural gradient
	memory memory  // of L-BFGS
}

// descend takes steps on all the samples until the gradient is within the tolerance.
func (s *infomax) descend(ctx context.Context) error {
	start, err := s.at(ctx, s.result.Unmixing, s.Solver == LBFGS)
	if err != nil {
		return err
	}
	s.memory = nil
	s.moveTo(start)
	for !(s.result.Residual < s.Tolerance) {
		var moved bool
		if s.result.Iterations < s.MaxIterations {
			moved, err = s.step(ctx)
		}
		if !moved {
			return cmp.Or[error](err, &ConvergenceError{"infomax", s.result.Iterations, 0, s.result.Residual, s.Tolerance})
		}
		s.result.Iterations++
		if err := s.Progress(s.result); err != nil {
			return err
		}
	}
	return nil
}

func (s *infomax) moveTo(p *point) {
	s.here = p
	s.result.Unmixing, s.result.Loss, s.result.Residual = p.w, p.loss, floats.Norm(p.gradient, math.Inf(1))
}

// matchDensities gives each output the density that suits its tails, and reports
// whether any changed.
func (s *infomax) matchDensities() (changed bool) {
	for i, wasLight := range s.light {
		s.light[i] = (1-s.here.tt[i])*s.here.uu[i] < s.here.ut[i]
		changed = changed || s.light[i] != wasLight
	}
	return changed
}

// step reports false if no step lowers the loss.
func (s *infomax) step(ctx context.Context) (bool, error) {
	from := s.here
	if s.Solver == NaturalGradient {
		size, err := s.search(ctx, from.gradient, s.rate)
		s.rate = 1.2 * size
		return size > 0, err
	}
	direction := s.memory.direction(from)
	size, err := s.search(ctx, direction, 1)
	if size == 0 && err == nil && len(s.memory) > 0 {
		s.memory = nil
		return s.step(ctx)
	}
	if size > 0 {
		floats.Scale(-size, direction)
		s.memory.remember(direction, floats.SubTo(make([]float64, len(direction)), s.here.gradient, from.gradient))
	}
	return size > 0, err
}

// search moves to (I - size x uphill) W, halving size until the loss falls. It
// returns the size taken, or 0.
func (s *infomax) search(ctx context.Context, uphill []float64, size float64) (float64, error) {
	const halvings = 12
	k := len(s.light)
	change := dense.Product(mat.NewDense(k, k, uphill), s.here.w)
	for range halvings {
		var w mat.Dense
		w.Scale(-size, change)
		w.Add(&w, s.here.w)
		next, err := s.at(ctx, &w, s.Solver == LBFGS)
		if err != nil {
			return 0, err
		}
		fall := s.here.loss - next.loss
		if math.Abs(fall) < 1e-6*math.Sqrt(float64(k)) {
			// So small a fall drowns in float32 rounding; the slopes at both ends still tell.
			fall = floats.Dot(uphill, s.here.gradient) + floats.Dot(uphill, next.gradient)
		}
		if fall > 0 {
			s.moveTo(next)
			return size, nil
		}
		size /= 2
	}
	return 0, nil
}
