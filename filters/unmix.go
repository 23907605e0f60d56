package filters

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/internal/kernel/dense"
)

// unmix runs ICA on the reservoir. The result acts after whitening, which whitens
// all the samples.
func (f *fit) unmix(ctx context.Context, whitening *mat.Dense) (*mat.Dense, error) {
	problem, correction, err := f.problem(whitening)
	if err != nil {
		return nil, err
	}
	var result ica.Result
	switch f.Method {
	case FastICA:
		result, err = f.fastICA(ctx, problem)
	case Infomax:
		result, err = f.infomax(ctx, problem)
	default:
		err = fmt.Errorf("method %q is not fastica, infomax or pca", f.Method)
	}
	if err != nil {
		return nil, err
	}
	f.origin.ICASamples, f.origin.Seed = f.samples.kept.size, f.samples.seed
	f.origin.Iterations += result.Iterations
	f.origin.Restarts += result.Restarts

	if correction == nil {
		return result.Unmixing, nil
	}
	unmixing := dense.Product(result.Unmixing, correction)
	if f.Method == FastICA {
		ica.Decorrelate(unmixing) // over all the samples, as it was over the reservoir
	}
	return unmixing, nil
}

// problem poses ICA on the reservoir. If that is only part of the samples, it is
// not quite white, and the correction that makes it so is returned too.
func (f *fit) problem(whitening *mat.Dense) (p ica.Problem, correction *mat.Dense, err error) {
	kept := &f.samples.kept
	p = ica.Problem{Data: kept, Mean: f.mean, Whitening: whitening}
	if int64(kept.size) == f.samples.Count() {
		return p, nil, nil
	}
	moments := ica.NewMoments(kept.width)
	for _, chunk := range kept.chunks {
		moments.Add(chunk)
	}
	mean, covariance := moments.Result()
	principal, err := principalOf(whitening, mean, covariance)
	if err != nil {
		return p, nil, err
	}
	if correction, err = principal.Whitening(len(principal.Variances)); err != nil {
		return p, nil, fmt.Errorf("in the reservoir of %d out of %d, %w: use a larger one", kept.size, f.samples.Count(), err)
	}
	p.Mean, p.Whitening = mean, dense.Product(correction, whitening)
	return p, correction, nil
}

func (f *fit) fastICA(ctx context.Context, p ica.Problem) (ica.Result, error) {
	options := f.FastICA
	options.Seed = f.samples.seed
	f.origin.Scheme = "symmetric"
	if options.Deflation {
		f.origin.Scheme = "deflation"
	}
	f.origin.Contrast = string(cmp.Or(options.Contrast, ica.LogCosh))
	f.origin.Tolerance = cmp.Or(options.Tolerance, ica.DefaultFastICATolerance)
	return ica.FastICA(ctx, p, options)
}

func (f *fit) infomax(ctx context.Context, p ica.Problem) (ica.Result, error) {
	options := f.Infomax
	options.Extended, options.Solver = true, cmp.Or(options.Solver, ica.NaturalGradient)
	f.origin.Scheme = string(options.Solver)
	f.origin.Contrast = string(cmp.Or(options.Nonlinearity, ica.Logistic))
	f.origin.Tolerance = cmp.Or(options.Tolerance, ica.DefaultInfomaxTolerance)
	return ica.Infomax(ctx, p.Whitened(), options)
}
