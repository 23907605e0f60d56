package gabor

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/internal/kernel/dense"
)

// LearnOptions are Learn's settings. The zero value is usable.
type LearnOptions struct {
	// Nonlinearity is ica.Logistic by default, as in the paper.
	Nonlinearity ica.Nonlinearity
	// Solver is ica.LBFGS by default, which follows Rounds on small batches.
	// ica.NaturalGradient is the paper's rule alone.
	Solver ica.Solver
	// Rounds is by default a quarter of a patch's pixels, or less for few patches.
	Rounds int
	// Iterations is the most steps on all the patches: 1000 by default.
	Iterations int
	// Tolerance bounds every entry of I - E[f(y) yᵀ]. The default, 10/√patches and at
	// most 0.01, is about the largest that another draw of as many patches would give.
	// The natural gradient, which would meet that on a plateau, gets a tenth of it.
	Tolerance float64
	// Resume, if set, is where an earlier call got to.
	Resume *Checkpoint
	// Progress, if set, is called after each round and iteration. An error from it
	// stops the learning.
	Progress func(Learning) error
}

// Learning is how far Learn has got.
type Learning struct {
	Checkpoint
	// PlannedRounds and Tolerance are those in force.
	PlannedRounds int
	Tolerance     float64
	// Loss is infomax's, for each patch: in a round, that of its batches. Residual,
	// which Tolerance bounds, is 0 in a round. Neither is known before the first step.
	Loss, Residual float64

	problem ica.Problem
}

// Learn whitens square patches, which are in random order, and finds as many
// independent components as a patch has pixels. If it runs out of iterations, it
// returns an [*ica.ConvergenceError]. With that error, or once ctx has ended, the
// result is still as far as it got.
func Learn(ctx context.Context, patches ica.Data, options LearnOptions) (Learning, error) {
	l, err := begin(patches, options)
	if err != nil {
		return l, err
	}
	earlierIterations := l.Iterations
	result, err := ica.Infomax(ctx, l.problem, ica.InfomaxOptions{
		Nonlinearity: options.Nonlinearity, Solver: options.Solver, Tolerance: l.Tolerance, MaxIterations: cmp.Or(options.Iterations, 1000),
		Start: l.unmixing(), Rounds: l.PlannedRounds, RoundsDone: l.Rounds,
		Progress: func(r ica.Result) error {
			l.Unmixing, l.Loss, l.Residual = r.Unmixing.RawMatrix().Data, r.Loss, r.Residual
			l.Rounds, l.Iterations = r.Rounds, earlierIterations+r.Iterations
			if options.Progress == nil {
				return nil
			}
			return options.Progress(l)
		},
	})
	l.Residual = result.Residual
	return l, err
}

func begin(patches ica.Data, options LearnOptions) (Learning, error) {
	count, pixels := patches.Dims()
	if size := side(pixels); size*size != pixels || size < MinSize {
		return Learning{}, fmt.Errorf("%d pixels do not make a square patch of side %d or more", pixels, MinSize)
	}
	problem, err := Whiten(patches)
	if err != nil {
		return Learning{}, err
	}
	l, chance := Learning{problem: problem}, min(0.01, 10/math.Sqrt(float64(count)))
	if options.Solver == ica.NaturalGradient {
		l.Tolerance = cmp.Or(options.Tolerance, chance/10)
	} else {
		const mostPasses = 50
		l.PlannedRounds = cmp.Or(options.Rounds, min(pixels/4, 1+mostPasses*count/ica.RoundSamples))
		l.Tolerance = cmp.Or(options.Tolerance, chance)
	}
	nonlinearity := cmp.Or(options.Nonlinearity, ica.Logistic)
	l.Checkpoint = newCheckpoint(pixels, count, problem.Mean, nonlinearity, l.PlannedRounds)
	if options.Resume != nil {
		if options.Resume.Task != l.Task || len(options.Resume.Unmixing) != len(l.Unmixing) {
			return Learning{}, ErrOtherTask
		}
		l.Checkpoint = *options.Resume
	}
	return l, nil
}

// Whiten returns the problem that Learn solves. Its whitening is the symmetric one,
// whose rows are already small centre-surround filters. Infomax does not keep W
// orthogonal, so the whitening need not be exact, and comes from the first patches.
func Whiten(patches ica.Data) (ica.Problem, error) {
	const enough, atOnce = 250_000, 1000
	count, pixels := patches.Dims()
	count = min(count, enough)
	moments, block := ica.NewMoments(pixels), make([]float32, atOnce*pixels)
	for first := 0; first < count; first += atOnce {
		block = block[:min(atOnce, count-first)*pixels]
		patches.Block(block, first)
		moments.Add(block)
	}
	mean, covariance := moments.Result()
	principal, err := ica.PCA(mean, covariance)
	if err != nil {
		return ica.Problem{}, err
	}
	scaled, err := principal.Whitening(pixels)
	if err != nil {
		return ica.Problem{}, fmt.Errorf("the patches are too much alike: %w", err)
	}
	return ica.Problem{Data: patches, Mean: mean, Whitening: dense.Product(principal.Axes.T(), scaled)}, nil
}

func side(pixels int) int { return int(math.Sqrt(float64(pixels))) }

func (l Learning) unmixing() *mat.Dense {
	pixels := len(l.problem.Mean)
	return mat.NewDense(pixels, pixels, l.Unmixing)
}

// Filters returns unmixing times whitening. The filters that need the least gain,
// which are the coarse ones, come first.
func (l Learning) Filters() Filters {
	product := l.problem.Filters(l.unmixing())
	rows := make([][]float64, len(l.problem.Mean))
	for i := range rows {
		rows[i] = product.RawRowView(i)
	}
	slices.SortStableFunc(rows, func(a, b []float64) int { return cmp.Compare(floats.Dot(a, a), floats.Dot(b, b)) })
	return Filters{Size: side(len(rows)), Values: dense.Convert[float32](slices.Concat(rows...))}
}
