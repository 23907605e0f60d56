package ica

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/internal/kernel/dense"
)

// Data is a set of samples, which need not be held in memory.
type Data interface {
	Dims() (samples, dims int)
	// Block fills dst with whole samples, starting with number first. Several
	// goroutines may call it at once.
	Block(dst []float32, first int)
}

// Samples is Data held in memory: Width values for each sample.
type Samples struct {
	Values []float32
	Width  int
}

// Dims implements Data.
func (s Samples) Dims() (samples, dims int) { return len(s.Values) / s.Width, s.Width }

// Block implements Data.
func (s Samples) Block(dst []float32, first int) { copy(dst, s.Values[first*s.Width:]) }

// Problem is data with the map that whitens it. The solvers apply the map
// themselves, so whitened data need never be stored.
type Problem struct {
	Data Data
	Mean []float64
	// Whitening has a row for each component wanted and a column for each dimension.
	Whitening *mat.Dense
}

// Result is what a solver found.
type Result struct {
	// Unmixing acts on whitened samples.
	Unmixing   *mat.Dense
	Iterations int
	Restarts   int // FastICA's
	Rounds     int // Infomax's, including InfomaxOptions.RoundsDone
	// Residual is what the solver compares with its tolerance. It is 0 during the rounds.
	Residual float64
	// Loss is what Infomax minimises, -log|det W| + E[Σ ρ(y)]: after a round, over its batches.
	Loss float64
}

// Filters returns unmixing times whitening, which acts on samples less their mean.
func (p Problem) Filters(unmixing mat.Matrix) *mat.Dense { return dense.Product(unmixing, p.Whitening) }

// ConvergenceError says how far from its tolerance a solver stopped.
type ConvergenceError struct {
	Method               string
	Iterations, Restarts int
	Residual, Tolerance  float64
}

func (e *ConvergenceError) Error() string {
	return fmt.Sprintf("%s did not converge: after %d iterations and %d restarts the residual is %.2g, above the tolerance of %.2g",
		e.Method, e.Iterations, e.Restarts, e.Residual, e.Tolerance)
}
