package filters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/internal/kernel/dense"
)

// Method is a way of learning a bank. Each starts with PCA.
type Method string

// The methods.
const (
	FastICA Method = "fastica"
	Infomax Method = "infomax"
	PCA     Method = "pca"
)

// FitOptions are Fit's settings. The zero value is the paper's: PCA to six
// components, then symmetric FastICA.
type FitOptions struct {
	Method Method
	// Components is the number of outputs. By default it is six, shared among the
	// Parts, or as many as Base has.
	Components int
	// Variance, if set, asks instead for the fewest outputs that keep this share of the variance.
	Variance float64
	// Base, if set, reduces the samples first: the paper's "orthonormal, then ICA".
	// The result includes it.
	Base *Bank
	// Parts, if above 1, splits the inputs into equal runs and reduces each by
	// itself, to Components outputs. The colour channels are three such parts.
	Parts int

	// FastICA is used with the seed of the samples.
	FastICA ica.FastICAOptions
	// Infomax is used with Extended set, and by default with the natural gradient.
	Infomax ica.InfomaxOptions
}

const defaultComponents = 6

// Fit learns a bank whose outputs have zero mean and unit variance over the samples.
// They are ordered by the variance they explain, and each rises with the input that
// it explains most. The error may wrap an *ica.RankError or an *ica.ConvergenceError.
func Fit(ctx context.Context, samples *Samples, options FitOptions) (*Bank, error) {
	options.Method = cmp.Or(options.Method, FastICA)
	if samples.Count() == 0 {
		return nil, errors.New("there are no samples")
	}
	f := &fit{FitOptions: options, samples: samples}
	f.mean, f.covariance = samples.moments.Result()
	f.origin = Origin{Method: string(f.Method), Model: samples.Model, Inputs: samples.Sources, Samples: samples.Count()}
	views, err := f.views()
	if err != nil {
		return nil, err
	}

	var outputs []float64
	for part, view := range views {
		filters, err := f.learn(ctx, view)
		if err != nil && len(views) > 1 {
			return nil, fmt.Errorf("part %d of %d: %w", part+1, len(views), err)
		} else if err != nil {
			return nil, err
		}
		outputs = append(outputs, filters.RawMatrix().Data...)
	}
	weights := mat.NewDense(len(outputs)/len(f.mean), len(f.mean), outputs).T()
	f.origin.VarianceKept = varianceKept(f.covariance, weights)
	return New(string(f.Method), f.mean, weights, f.origin)
}

type fit struct {
	FitOptions
	samples    *Samples
	mean       []float64
	covariance *mat.SymDense
	origin     Origin
}

// views returns a matrix for each thing to be reduced alone: the outputs of Base, or
// each of the Parts. A view times a sample gives those values.
func (f *fit) views() ([]mat.Matrix, error) {
	inputs, parts := len(f.mean), max(1, f.Parts)
	if f.Base != nil {
		if f.Base.Inputs() != inputs || parts > 1 {
			return nil, fmt.Errorf("bank %s takes %d inputs at once, but the samples have %d, in %d parts", f.Base.name, f.Base.Inputs(), inputs, parts)
		}
		f.origin.Base, f.origin.Model = f.Base.id, cmp.Or(f.origin.Model, f.Base.origin.Model)
		return []mat.Matrix{f.Base.weights.T()}, f.Base.Suits(f.samples.Model)
	}
	if inputs%parts != 0 {
		return nil, fmt.Errorf("%d inputs do not split into %d parts", inputs, parts)
	}
	views, all := make([]mat.Matrix, parts), dense.Identity(inputs)
	for part := range views {
		views[part] = all.Slice(part*inputs/parts, (part+1)*inputs/parts, 0, inputs)
	}
	return views, nil
}

// learn returns the filters for one view, a row per output.
func (f *fit) learn(ctx context.Context, view mat.Matrix) (*mat.Dense, error) {
	principal, err := principalOf(view, f.mean, f.covariance)
	if err != nil {
		return nil, err
	}
	components := f.components(principal)
	whitening, err := principal.Whitening(components)
	if err != nil {
		return nil, fmt.Errorf("%w (%d samples; the largest variances are %.3g): use more varied samples or fewer components",
			err, f.samples.Count(), principal.Variances[:min(components, len(principal.Variances))])
	}
	if f.Parts > 1 {
		f.origin.VarianceKeptByPart = append(f.origin.VarianceKeptByPart, principal.Kept(components))
	}
	filters := dense.Product(whitening, view)
	if f.Method != PCA {
		unmixing, err := f.unmix(ctx, filters)
		if err != nil {
			return nil, err
		}
		filters = dense.Product(unmixing, filters)
	}
	return canonical(filters, f.covariance), nil
}

func (f *fit) components(principal *ica.Principal) int {
	switch {
	case f.Variance > 0:
		return principal.Needed(f.Variance)
	case f.Components > 0:
		return f.Components
	case f.Base != nil:
		return f.Base.Outputs()
	default:
		return max(1, min(len(f.mean), defaultComponents)/max(1, f.Parts))
	}
}

// canonical settles what ICA leaves open: the scale, sign and order of the filters.
func canonical(filters *mat.Dense, covariance mat.Matrix) *mat.Dense {
	n, inputs := filters.Dims()
	patterns := dense.Product(filters, covariance) // each output's covariance with the inputs
	order := make([]int, n)
	for i := range order {
		order[i] = i
		filter, pattern := filters.RawRowView(i), patterns.RawRowView(i)
		scale := 1 / math.Sqrt(floats.Dot(filter, pattern))
		if -floats.Min(pattern) > floats.Max(pattern) {
			scale = -scale
		}
		floats.Scale(scale, filter)
		floats.Scale(scale, pattern)
	}
	explained := func(i int) float64 { return floats.Norm(patterns.RawRowView(i), 2) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(explained(b), explained(a)) })
	sorted := mat.NewDense(n, inputs, nil)
	for rank, i := range order {
		sorted.SetRow(rank, filters.RawRowView(i))
	}
	return sorted
}

// principalOf analyses the outputs of view, given the moments of its inputs.
func principalOf(view mat.Matrix, mean []float64, covariance mat.Matrix) (*ica.Principal, error) {
	n, _ := view.Dims()
	viewed := dense.Product(view, mat.NewVecDense(len(mean), mean))
	return ica.PCA(viewed.RawMatrix().Data, mat.NewSymDense(n, dense.Product(dense.Product(view, covariance), view.T()).RawMatrix().Data))
}
