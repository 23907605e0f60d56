package ica_test

import (
	"errors"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/internal/testkit/mixture"
)

func principal(values []float32, dims int) ([]float64, *ica.Principal, error) {
	moments := ica.NewMoments(dims)
	moments.Add(values)
	mean, covariance := moments.Result()
	p, err := ica.PCA(mean, covariance)
	return mean, p, err
}

// problem mixes the sources into dims dimensions and whitens them.
func problem(t *testing.T, seed uint64, samples, dims int, sources ...mixture.Source) (ica.Problem, *mat.Dense) {
	t.Helper()
	values, mixing := mixture.New(seed, samples, dims, 0.001, sources...)
	mean, p, err := principal(values, dims)
	if err != nil {
		t.Fatal(err)
	}
	whitening, err := p.Whitening(len(sources))
	if err != nil {
		t.Fatal(err)
	}
	return ica.Problem{Data: ica.Samples{Values: values, Width: dims}, Mean: mean, Whitening: whitening}, mixing
}

func TestMomentsMatchTwoPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		samples, dims := rapid.IntRange(2, 600).Draw(t, "samples"), rapid.SampledFrom([]int{1, 3, 24, 65}).Draw(t, "dims")
		values, _ := mixture.New(rapid.Uint64().Draw(t, "seed"), samples, dims, 1, mixture.Laplace)
		table := mat.NewDense(samples, dims, nil)
		for i := range values {
			values[i] += 1e6
			table.Set(i/dims, i%dims, float64(values[i]))
		}
		whole, split := ica.NewMoments(dims), ica.NewMoments(dims)
		whole.Add(values)
		for part := range slices.Chunk(values, dims*rapid.IntRange(1, 300).Draw(t, "chunk")) {
			split.Add(part)
		}
		var want mat.SymDense
		stat.CovarianceMatrix(&want, table, nil)
		want.ScaleSym(float64(samples-1)/float64(samples), &want)
		_, got := whole.Result()
		if _, again := split.Result(); !mat.EqualApprox(got, &want, 1e-11) || !mat.Equal(got, again) {
			t.Fatal("the covariances differ")
		}
	})
}

func TestRankIsNotRounding(t *testing.T) {
	for _, offset := range []float32{0, 1e4} {
		values, _ := mixture.New(1, 2000, 24, 0, mixture.Laplace, mixture.Skewed, mixture.Uniform)
		for i := range values {
			values[i] += offset
		}
		_, p, err := principal(values, 24)
		if err != nil {
			t.Fatal(err)
		}
		_, err = p.Whitening(6)
		if rank, ok := errors.AsType[*ica.RankError](err); !ok || rank.Rank != 3 || p.Needed(1) != 3 {
			t.Errorf("offset %g: %v", offset, err)
		}
	}
}
