package ica_test

import (
	"errors"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/internal/testkit/mixture"
)

var heavy = []mixture.Source{mixture.Laplace, mixture.Laplace, mixture.Skewed, mixture.Laplace}

func TestInfomaxSolversAgree(t *testing.T) {
	p, mixing := problem(t, 1, 10000, 8, heavy...)
	for _, f := range []ica.Nonlinearity{ica.Logistic, ica.Tanh} {
		var losses []float64
		for solver, budget := range map[ica.Solver]int{ica.LBFGS: 40, ica.NaturalGradient: 400} {
			result, err := ica.Infomax(t.Context(), p, ica.InfomaxOptions{Nonlinearity: f, Solver: solver, MaxIterations: budget})
			if distance := ica.Amari(p.Filters(result.Unmixing), mixing); err != nil || !(distance < 0.03) {
				t.Errorf("%s, %s: Amari distance %.3f, error %v", f, solver, distance, err)
			}
			losses = append(losses, result.Loss)
		}
		if gap := losses[0] - losses[1]; losses[0] == 0 || !(gap*gap <= 1e-10) {
			t.Errorf("%s: losses %v", f, losses)
		}
	}
}

func TestExtendedInfomaxSeparatesLightTails(t *testing.T) {
	for seed := range uint64(3) {
		p, mixing := problem(t, seed, 5000, 6, mixture.Six()...)
		result, err := ica.Infomax(t.Context(), p, ica.InfomaxOptions{Extended: true})
		if distance := ica.Amari(p.Filters(result.Unmixing), mixing); err != nil || !(distance < 0.05) {
			t.Errorf("seed %d: Amari distance %.3f, error %v", seed, distance, err)
		}
	}
}

func TestInfomaxResumes(t *testing.T) {
	p, _ := problem(t, 1, 5000, 4, heavy...)
	stopped, err := ica.Infomax(t.Context(), p, ica.InfomaxOptions{MaxIterations: 3})
	if _, ok := errors.AsType[*ica.ConvergenceError](err); !ok {
		t.Fatalf("error = %v", err)
	}
	finished, err := ica.Infomax(t.Context(), p, ica.InfomaxOptions{Start: stopped.Unmixing})
	if err != nil {
		t.Fatal(err)
	}
	if again, err := ica.Infomax(t.Context(), p, ica.InfomaxOptions{Start: finished.Unmixing}); err != nil || again.Iterations != 0 {
		t.Errorf("%d iterations from a solution, error %v", again.Iterations, err)
	}
}

func TestInfomaxIgnoresTheNumberOfCores(t *testing.T) {
	p, _ := problem(t, 1, 10000, 4, heavy...)
	on := func(cores int) *mat.Dense {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		result, err := ica.Infomax(t.Context(), p, ica.InfomaxOptions{})
		if err != nil {
			t.Fatal(err)
		}
		return result.Unmixing
	}
	if !mat.Equal(on(1), on(5)) {
		t.Error("the results differ")
	}
}
