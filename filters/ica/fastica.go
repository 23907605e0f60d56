package ica

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/internal/kernel/dense"
)

// FastICAOptions are FastICA's settings. The zero value is usable.
type FastICAOptions struct {
	// Contrast is LogCosh by default.
	Contrast Contrast
	// Deflation finds the components one by one rather than all at once.
	Deflation bool
	// Tolerance bounds 1 - |cos| of the angle by which an undamped step would turn
	// any component, as in scikit-learn. The default is DefaultFastICATolerance.
	Tolerance float64
	// MaxIterations, by default 500, is the limit for each start.
	MaxIterations int
	Seed          uint64
}

const (
	// DefaultFastICATolerance stops at steps of a twelfth of a degree.
	DefaultFastICATolerance = 1e-6

	maxRestarts        = 4
	deflationTries     = 4
	kurtosisIterations = 20
	minStep            = 1.0 / 32
)

// FastICA runs Hyvärinen's fixed-point algorithm, which needs the data to be white
// under p. It holds the whitened data in memory. Steps that swing back and forth
// are damped, saddle points are left, and a start that leads nowhere is replaced.
func FastICA(ctx context.Context, p Problem, options FastICAOptions) (Result, error) {
	options.Contrast = cmp.Or(options.Contrast, LogCosh)
	options.Tolerance = cmp.Or(options.Tolerance, DefaultFastICATolerance)
	options.MaxIterations = cmp.Or(options.MaxIterations, 500)
	if derivatives[options.Contrast] == nil {
		return Result{}, fmt.Errorf("contrast %q is not logcosh, exp or cube", options.Contrast)
	}
	s := &fastICA{FastICAOptions: options, z: whiten(p, options.Contrast), random: rand.New(rand.NewPCG(options.Seed, 0x1ca))}
	s.Unmixing = dense.Identity(s.z.dims)
	var err error
	if options.Deflation {
		err = s.deflation(ctx)
	} else {
		err = s.find(ctx, 0, s.z.dims, true)
	}
	return s.Result, err
}

type fastICA struct {
	FastICAOptions
	Result
	z      *white
	random *rand.Rand
}

// deflation keeps the least Gaussian of several finds for each component. A lone
// component can settle on a blend of sources, and would spoil all that follow.
func (s *fastICA) deflation(ctx context.Context) error {
	for row := range s.z.dims - 1 { // the last is whatever is orthogonal to the others
		var best *mat.Dense
		highest := -1.0
		for try := range deflationTries {
			if err := s.find(ctx, row, row+1, try == 0); err != nil {
				return err
			}
			if negentropy := s.z.negentropy(rowsOf(s.Unmixing, row, row+1)); negentropy > highest {
				best, highest = mat.DenseCopyOf(s.Unmixing), negentropy
			}
		}
		s.Unmixing = best
	}
	return nil
}

// find solves for rows lo to hi of the unmixing matrix, leaving earlier rows alone.
// Kurtosis is easily swayed by outliers, but has no false optima, so it can pick the start.
func (s *fastICA) find(ctx context.Context, lo, hi int, fromKurtosis bool) error {
	best := math.Inf(1)
	for start := 0; ; start++ {
		rest := rowsOf(s.Unmixing, lo, s.z.dims)
		rest.Apply(func(int, int, float64) float64 { return s.random.NormFloat64() }, rest)
		s.orthonormalise(lo)

		step := 1 / float64(1+start)
		if fromKurtosis && start == 0 {
			s.z.derivatives = derivatives[Cube]
			s.iterate(ctx, lo, hi, step, min(kurtosisIterations, s.MaxIterations))
			s.z.derivatives = derivatives[s.Contrast]
		}
		residual := s.iterate(ctx, lo, hi, step, s.MaxIterations)
		for escapes := 0; !s.Deflation && residual < s.Tolerance && escapes < s.z.dims && s.leaveSaddle(); escapes++ {
			residual = s.iterate(ctx, lo, hi, step, s.MaxIterations)
		}
		if residual < s.Tolerance {
			s.Residual = max(s.Residual, residual)
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if best = min(best, residual); start == maxRestarts {
			return &ConvergenceError{"FastICA", s.Iterations, s.Restarts, best, s.Tolerance}
		}
		s.Restarts++
	}
}

// iterate moves rows lo to hi by the given share of each fixed-point step, and
// returns the last residual.
func (s *fastICA) iterate(ctx context.Context, lo, hi int, step float64, limit int) float64 {
	w := rowsOf(s.Unmixing, lo, hi)
	weights, residual := w.RawMatrix().Data, math.Inf(1)
	lastMove := make([]float64, len(weights))
	for i := 0; i < limit && residual >= s.Tolerance && ctx.Err() == nil; i++ {
		s.Iterations++
		next := s.z.fixedPoint(w)
		if lo > 0 {
			found := rowsOf(s.Unmixing, 0, lo)
			next.Sub(next, dense.Product(dense.Product(next, found.T()), found))
		}
		if !Decorrelate(next) {
			return math.Inf(1)
		}
		residual = 0
		for row := range hi - lo {
			cosine := floats.Dot(next.RawRowView(row), w.RawRowView(row))
			floats.Scale(math.Copysign(1, cosine), next.RawRowView(row))
			residual = max(residual, math.Abs(1-math.Abs(cosine)))
		}

		move := next.RawMatrix().Data
		floats.Sub(move, weights)
		if floats.Dot(move, lastMove) < -0.7*floats.Dot(lastMove, lastMove) {
			step = max(step/2, minStep) // this step would undo most of the last
		}
		lastMove = move
		floats.AddScaled(weights, step, move)
		Decorrelate(w)
	}
	s.orthonormalise(hi)
	return residual
}

// leaveSaddle turns the pair of outputs with the most negative curvature by 45°.
// Steps are small near a saddle point too, where two sources are still evenly mixed.
func (s *fastICA) leaveSaddle() bool {
	h := s.z.curvatures(s.Unmixing)
	var worst float64
	var a, b int
	for i := range s.z.dims {
		for j := range i {
			if curvature := h.At(i, j) + h.At(j, i); curvature < worst {
				worst, a, b = curvature, i, j
			}
		}
	}
	if worst == 0 {
		return false
	}
	row := func(i int) blas64.Vector { return blas64.Vector{N: s.z.dims, Inc: 1, Data: s.Unmixing.RawRowView(i)} }
	blas64.Rot(row(a), row(b), math.Sqrt2/2, math.Sqrt2/2)
	return true
}

// orthonormalise applies Gram-Schmidt to the rows from lo on.
func (s *fastICA) orthonormalise(lo int) {
	for i := lo; i < s.z.dims; i++ {
		row := s.Unmixing.RawRowView(i)
		for j := range i {
			earlier := s.Unmixing.RawRowView(j)
			floats.AddScaled(row, -floats.Dot(row, earlier), earlier)
		}
		floats.Scale(1/floats.Norm(row, 2), row)
	}
}
