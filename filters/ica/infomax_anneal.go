package ica

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	annealBatch = 4 * infomaxBlock
	roundSteps  = 32
	// RoundSamples is the number of samples that one of Infomax's rounds reads.
	RoundSamples = roundSteps * annealBatch

	firstRate = 0.3
	momentum  = 0.7
	// annealCurvature is far above minCurvature, as a batch's gradient is mostly noise.
	annealCurvature = 0.1
	// longestStep bounds the root-mean-square relative change of a row of W.
	longestStep = 0.2
)

// anneal does the next round: preconditioned steps on small batches, at a rate that
// falls to zero over all the rounds. It takes only W from the round before.
func (s *infomax) anneal(ctx context.Context) error {
	k, w, firstStep := len(s.light), mat.DenseCopyOf(s.result.Unmixing), s.result.Rounds*roundSteps
	velocity := mat.NewDense(k, k, nil)
	uphill := velocity.RawMatrix().Data
	var hessian []float64
	var change mat.Dense
	var loss float64
	for step := firstStep; step < firstStep+roundSteps; step++ {
		batch := window{s.Data, step * annealBatch, annealBatch}
		if step == firstStep {
			batch.count *= 2 // its Hessian serves the whole round
		}
		here, err := s.averages(ctx, batch, w, step == firstStep)
		if err != nil {
			return err
		}
		if step == firstStep {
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
		rate := firstRate * (1 - float64(step)/float64(s.Rounds*roundSteps))
		rate = min(rate, longestStep*math.Sqrt(float64(k)/floats.Dot(uphill, uphill)))
		change.Mul(velocity, w)
		floats.AddScaled(w.RawMatrix().Data, -rate, change.RawMatrix().Data)
	}
	s.result = Result{Unmixing: w, Rounds: s.result.Rounds + 1, Loss: loss}
	return s.Progress(s.result)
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
