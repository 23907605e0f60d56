package gabor

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Model is one function fitted to a filter.
type Model struct {
	// Params are canonical.
	Params
	// R2 is the adjusted coefficient of determination.
	R2 float64
}

// Fit is both of the paper's functions fitted to one filter. For a filter that is
// constant or not finite, both models are zero and both labels are None.
type Fit struct {
	Gabor, Double Model
	// Paper is the paper's label: the better fit, if its R² is above 0.98. A
	// double-Gabor includes the Gabor, so it wins on the slightest asymmetry.
	Paper Class
	// Class is DoubleGabor only on evidence of the second modulation: the double-Gabor
	// leaves mere noise where the Gabor leaves more, or it fits clearly better and
	// each of its modulations reverses its sign. Class is None under an R² of 0.8.
	Class Class
}

// Best returns the model that goes with Class: the Gabor, unless it is DoubleGabor.
func (f Fit) Best() Model {
	if f.Class == DoubleGabor {
		return f.Double
	}
	return f.Gabor
}

// Fit fits every filter, on all cores. It fails only if ctx ends.
func (f Filters) Fit(ctx context.Context) ([]Fit, error) {
	fits := make([]Fit, f.Len())
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(fits)) {
		workers.Go(func() {
			s := newSolver(f.Size)
			for i := int(next.Add(1) - 1); i < len(fits) && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				fits[i] = s.fit(f.At(i))
			}
		})
	}
	workers.Wait()
	return fits, ctx.Err()
}

func (s *solver) fit(filter []float32) Fit {
	peak, variation := s.setTarget(filter)
	if !(variation > 0) {
		return Fit{Paper: None, Class: None}
	}
	o := s.outline()
	gabor := s.search(o.gaborStarts(), gaborParams)
	double := s.search(o.doubleStarts(gabor.Params), doubleParams)
	// Either search may have found a better valley for the other.
	for _, p := range []Params{double.Params, double.exchanged()} {
		p.KY = 0
		gabor = better(gabor, s.refine(s.phased(p), gaborParams, roughTrials))
	}
	gabor = s.refine(gabor.Params, gaborParams, fullTrials)
	double = better(double, gabor)

	model := func(c candidate, params int) Model {
		c.A *= peak
		pixels := len(filter)
		return Model{c.Canonical(), 1 - c.misfit/variation*float64(pixels-1)/float64(pixels-params)}
	}
	fit := Fit{Gabor: model(gabor, gaborParams), Double: model(double, doubleParams)}
	fit.Paper, fit.Class = fit.paperLabel(), s.class(fit, double.Params)
	return fit
}

// setTarget makes the filter, scaled to a peak of 1, the solver's target. It returns that
// target's sum of squares about its mean, which is NaN if a value is not finite.
func (s *solver) setTarget(filter []float32) (peak, variation float64) {
	for _, v := range filter {
		peak = max(peak, math.Abs(float64(v)))
	}
	var mean float64
	for i, v := range filter {
		s.target[i] = float32(float64(v) / peak)
		mean += float64(s.target[i])
	}
	mean /= float64(len(filter))
	for _, v := range s.target {
		variation += square(float64(v) - mean)
	}
	return peak, variation
}

const (
	roughTrials = 10
	fullTrials  = 100
	finalists   = 3
)

// search takes a few steps from every start, and follows the best to the end.
func (s *solver) search(starts []Params, params int) candidate {
	var field []candidate
	for _, p := range starts {
		field = append(field, s.refine(s.phased(p), params, roughTrials))
	}
	slices.SortStableFunc(field, func(a, b candidate) int { return cmp.Compare(a.misfit, b.misfit) })
	best := field[0]
	for _, c := range field[:finalists] {
		best = better(best, s.refine(c.Params, params, fullTrials))
	}
	return best
}

func better(a, b candidate) candidate {
	if b.misfit < a.misfit {
		return b
	}
	return a
}
