package ica_test

import (
	"errors"
	"testing"

	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/internal/testkit/mixture"
)

func TestFastICARecoversSourcesForEverySeed(t *testing.T) {
	seeds := uint64(100)
	if testing.Short() {
		seeds = 3
	}
	var worst float64
	for seed := range seeds {
		p, mixing := problem(t, seed, 65000, 24, mixture.Six()...)
		for _, contrast := range []ica.Contrast{ica.LogCosh, ica.Exp, ica.Cube} {
			for _, deflation := range []bool{false, true} {
				// A loose tolerance is the likeliest to stop at a saddle point.
				options := ica.FastICAOptions{Contrast: contrast, Deflation: deflation, Seed: seed, Tolerance: 1e-4}
				result, err := ica.FastICA(t.Context(), p, options)
				distance := ica.Amari(p.Filters(result.Unmixing), mixing)
				if worst = max(worst, distance); err != nil || !(distance < 0.05) {
					t.Errorf("%+v: Amari distance %.3f, error %v", options, distance, err)
				}
			}
		}
	}
	t.Logf("largest Amari distance %.4f", worst)
}

func TestFastICASaysWhenItFails(t *testing.T) {
	p, _ := problem(t, 1, 1000, 6, mixture.Six()...)
	_, err := ica.FastICA(t.Context(), p, ica.FastICAOptions{MaxIterations: 1})
	if failure, ok := errors.AsType[*ica.ConvergenceError](err); !ok || failure.Restarts != 4 || failure.Residual < failure.Tolerance {
		t.Errorf("error = %v", err)
	}
}
