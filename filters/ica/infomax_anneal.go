package ica

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/internal/kernel/dense"
)

const (
	annealBatch = 4 * infomaxBlock
	roundSteps  = 32
	// RoundSamples is the number of samples that the steps of one round of Anneal read.
	RoundSamples = roundSteps * annealBatch

	firstRate = 0.3
	momentum  = 0.7
	// annealCurvature is far above minCurvature, as a batch's gradient is mostly noise.
	annealCurvature = 0.1
	// longestStep bounds the root-mean-square relative change of a row of W.
	longestStep = 0.2
)

// AnnealOptions are Anneal's settings.
type AnnealOptions struct {
	// Nonlinearity is Logistic by default.
	Nonlinearity Nonlinearity
	// Start is the first unmixing matrix: by default the identity.
	Start *mat.Dense
	// Rounds is the length of the schedule, and Done how much of it Start has had.
	// A run that is stopped and taken up again ends exactly as one that was not.
	Rounds, Done int
	// Progress, if set, is called after each round, which counts as an iteration, with
	// the mean loss of its batches. An error from it stops the solver.
	Progress func(progress Result, loss float64) error
}

// Anneal lowers infomax's loss by preconditioned steps on small batches, at a rate
// that falls to zero. With hundreds of dimensions it gets near a minimum many times
// sooner than Infomax, but cannot tell that it has: give its result to Infomax as
// Start. The samples must be in random order. Whatever the error, the result is that
// of the last whole round.
func Anneal(ctx context.Context, p Problem, options AnnealOptions) (Result, error) {
	k, _ := p.Whitening.Dims()
	result := Result{Unmixing: cmp.Or(options.Start, dense.Identity(k)), Iterations: options.Done}
	gain, err := options.Nonlinearity.gain()
	a := &annealer{objective: objective{Problem: p, gain: gain, light: make([]bool, k)}, all: p.Data, steps: options.Rounds * roundSteps}
	for err == nil && result.Iterations < options.Rounds {
		w := mat.DenseCopyOf(result.Unmixing)
		var loss float64
		if loss, err = a.round(ctx, w, result.Iterations*roundSteps); err != nil {
			break
		}
		result = Result{Unmixing: w, Iterations: result.Iterations + 1}
		if options.Progress != nil {
			err = options.Progress(result, loss)
		}
	}
	return result, err
}

type annealer struct {
	objective
	all   Data
	steps int // in the whole schedule
}

// round moves w. It takes nothing else from the round before.
func (a *annealer) round(ctx context.Context, w *mat.Dense, firstStep int) (loss float64, err error) {
	k := len(a.light)
	velocity := mat.NewDense(k, k, nil)
	uphill := velocity.RawMatrix().Data
	var hessian []float64
	var change mat.Dense
	for step := firstStep; step < firstStep+roundSteps; step++ {
		batch := window{a.all, step * annealBatch, annealBatch}
		if a.hessian = hessian == nil; a.hessian {
			batch.count *= 2 // this Hessian serves the whole round
		}
		a.Data = batch
		here, err := a.averages(ctx, w)
		if err != nil {
			return 0, err
		}
		if a.hessian {
			hessian = here.hessian
		}
		if step == firstStep+roundSteps/2 { // once, as it costs half a step
			logDet, _ := mat.LogDet(w)
			loss -= logDet
		}
		loss += here.loss / roundSteps

		precondition(here.gradient, hessian, k, annealCurvature)
		floats.Scale(momentum, uphill)
		floats.AddScaled(uphill, 1-momentum, here.gradient)
		rate := firstRate * (1 - float64(step)/float64(a.steps))
		rate = min(rate, longestStep*math.Sqrt(float64(k)/floats.Dot(uphill, uphill)))
		change.Mul(velocity, w)
		floats.AddScaled(w.RawMatrix().Data, -rate, change.RawMatrix().Data)
	}
	return loss, nil
}

// window is count samples from first on, going round to the start at the end.
type window struct {
	all          Data
	first, count int
}

func (w window) Dims() (samples, dims int) {
	samples, dims = w.all.Dims()
	return min(samples, w.count), dims
}

func (w window) Block(dst []float32, first int) {
	samples, dims := w.all.Dims()
	first = (first + w.first) % samples
	before := min(len(dst), (samples-first)*dims)
	w.all.Block(dst[:before], first)
	w.all.Block(dst[before:], 0)
}
