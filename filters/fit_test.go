package filters_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/internal/testkit/mixture"
)

// must returns a value, and stops the test binary on an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func summary(values []float32, inputs, keep int, seed uint64) *filters.Samples {
	samples := must(filters.NewSamples(inputs, keep, seed))
	return must(samples, samples.Add(values))
}

func features(bank *filters.Bank, values []float32) *mat.Dense {
	out, y := mat.NewDense(len(values)/bank.Inputs(), bank.Outputs(), nil), make([]float32, bank.Outputs())
	for i := range len(values) / bank.Inputs() {
		bank.Apply(y, values[i*bank.Inputs():][:bank.Inputs()])
		for j, v := range y {
			out.Set(i, j, float64(v))
		}
	}
	return out
}

func TestFitUnmixesToUnitVariance(t *testing.T) {
	values, mixing := mixture.New(3, 20000, 24, 0.001, mixture.Six()...)
	for name, options := range map[string]filters.FitOptions{
		"pca":       {Method: filters.PCA},
		"fastica":   {},
		"deflation": {FastICA: ica.FastICAOptions{Deflation: true}},
		"infomax":   {Method: filters.Infomax},
		"on a bank": {Base: filters.Orthonormal()},
	} {
		for _, keep := range []int{0, 9000} {
			bank := must(filters.Fit(t.Context(), summary(values, 24, keep, 0), options))
			y := features(bank, values)
			for j := range 6 {
				mean, variance := stat.PopMeanVariance(mat.Col(nil, j, y), nil)
				near(t, name+" mean", mean, 0, 1e-6)
				near(t, name+" variance", variance, 1, 1e-6)
			}
			near(t, name+" variance kept", bank.Origin().VarianceKept, 1, 1e-3)
			if name != "pca" {
				near(t, name+" Amari distance", ica.Amari(bank.Weights().T(), mixing), 0, 0.05)
			}
		}
	}
}

func TestOrderAndSignDoNotDependOnTheSeed(t *testing.T) {
	values, _ := mixture.New(4, 10000, 24, 0.01, mixture.Six()...)
	first := must(filters.Fit(t.Context(), summary(values, 24, 0, 0), filters.FitOptions{}))
	for seed := range uint64(10) {
		bank := must(filters.Fit(t.Context(), summary(values, 24, 0, seed), filters.FitOptions{}))
		if !mat.EqualApprox(bank.Weights(), first.Weights(), 2e-3) || seed == 0 && bank.ID() != first.ID() {
			t.Errorf("seed %d gives another bank", seed)
		}
	}
}

func TestReservoirSeesLateSamples(t *testing.T) {
	values, mixing := mixture.New(5, 40000, 3, 0, mixture.Laplace, mixture.Laplace, mixture.Laplace)
	clear(values[:3*10000]) // a still opening, longer than the reservoir
	samples := must(filters.NewSamples(3, 8000, 0))
	for part := range slices.Chunk(values, 3*777) {
		must(0, samples.Add(part))
	}
	bank := must(filters.Fit(t.Context(), samples, filters.FitOptions{}))
	near(t, "Amari distance", ica.Amari(bank.Weights().T(), mixing), 0, 0.05)
	if bank.ID() != must(filters.Fit(t.Context(), summary(values, 3, 8000, 0), filters.FitOptions{})).ID() {
		t.Error("the bank depends on how the samples were split")
	}
}

func TestComponentsByVariance(t *testing.T) {
	var values []float32
	for i, deviation := range []float32{8, 4, 4, 2} { // shares of 64%, 16%, 16% and 4%
		values = append(values, make([]float32, 8)...)
		values[8*i+i], values[8*i+4+i] = deviation, -deviation
	}
	for share, want := range map[float64]int{0.5: 1, 0.7: 2, 0.95: 3, 1: 4} {
		bank := must(filters.Fit(t.Context(), summary(values, 4, 0, 0), filters.FitOptions{Method: filters.PCA, Variance: share}))
		if bank.Outputs() != want || bank.Origin().VarianceKept < share-1e-9 {
			t.Errorf("%g of the variance: %d outputs keep %g", share, bank.Outputs(), bank.Origin().VarianceKept)
		}
	}
}

func TestPartsAreReducedAlone(t *testing.T) {
	values, _ := mixture.New(6, 5000, 18, 0.01, mixture.Laplace, mixture.Uniform)
	bank := must(filters.Fit(t.Context(), summary(values, 18, 0, 0), filters.FitOptions{Parts: 3}))
	for i := range 18 {
		for j, weight := range bank.Weights().RawRowView(i) {
			if (weight != 0) != (i/6 == j/2) {
				t.Fatalf("weight (%d, %d) = %g", i, j, weight)
			}
		}
	}
	if kept := bank.Origin().VarianceKeptByPart; len(kept) != 3 || !(slices.Min(kept) >= 0.999) {
		t.Errorf("variance kept = %v", kept)
	}
}

func TestFitRefusesBadSamples(t *testing.T) {
	values, _ := mixture.New(7, 1000, 24, 0, mixture.Laplace, mixture.Skewed)
	for rank, values := range map[int][]float32{2: values, 0: make([]float32, 2400)} {
		_, err := filters.Fit(t.Context(), summary(values, 24, 0, 0), filters.FitOptions{})
		if got, ok := errors.AsType[*ica.RankError](err); !ok || got.Rank != rank {
			t.Errorf("rank %d: %v", rank, err)
		}
	}
	values[24*9+4] = float32(math.NaN())
	if err := must(filters.NewSamples(24, 0, 0)).Add(values); err == nil || !strings.Contains(err.Error(), "sample 10 holds NaN in column 5") {
		t.Errorf("NaN: %v", err)
	}
}

func TestGaussianOutputsAreCounted(t *testing.T) {
	gaussian := (*rand.Rand).NormFloat64
	values, _ := mixture.New(9, 20000, 24, 0, gaussian, mixture.Laplace, gaussian, mixture.Uniform, gaussian, mixture.Skewed)
	samples := summary(values, 24, 0, 0)
	if got := samples.GaussianOutputs(must(filters.Fit(t.Context(), samples, filters.FitOptions{}))); got != 3 {
		t.Errorf("%d Gaussian outputs, want 3", got)
	}
}

func TestScoreOfKnownSamples(t *testing.T) {
	white, _ := mixture.New(8, 20000, 24, 1000, mixture.Uniform)
	score := must(summary(white, 24, 0, 0).Score(filters.Orthonormal()))
	near(t, "variance kept", score.VarianceKept, 6.0/24, 0.005)
	near(t, "reconstruction error", score.ReconstructionError, math.Sqrt(18.0/24), 0.005)
	near(t, "mutual information", score.MutualInformation, 0, 0.001)
	near(t, "noise gain", score.NoiseGain, 1, 0.02)
	near(t, "the mean bank's variance kept", must(summary(white, 24, 0, 0).Score(filters.Mean())).VarianceKept, 4.0/24, 0.005)

	// Two Gaussian outputs with correlation 0.5 share -log2(1 - 0.25)/2 bits; bins see a little less.
	weights := mat.NewDense(24, 2, nil)
	weights.SetRow(0, []float64{1, 0.5})
	weights.SetRow(1, []float64{0, math.Sqrt(0.75)})
	score = must(summary(white, 24, 0, 0).Score(must(filters.New("pair", nil, weights, filters.Origin{}))))
	near(t, "mutual information", score.MutualInformation, 0.2075, 0.015)
	near(t, "fine noise gain", score.FineNoiseGain, 6*(1+0.25)/2, 0.1)
}
