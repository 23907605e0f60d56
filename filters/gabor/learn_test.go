package gabor_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/internal/testkit/mixture"
)

// mixed returns 4x4 patches that are mixtures of 16 sparse sources.
func mixed(seed uint64) (ica.Samples, *mat.Dense) {
	values, mixing := mixture.New(seed, 5000, 16, 0, slices.Repeat([]mixture.Source{mixture.Laplace}, 16)...)
	return ica.Samples{Values: values, Width: 16}, mixing
}

func TestLearnedFiltersUnmixThePixels(t *testing.T) {
	patches, mixing := mixed(1)
	for _, options := range []gabor.LearnOptions{{}, {Nonlinearity: ica.Tanh, Rounds: 8}, {Solver: ica.NaturalGradient}} {
		if options.Solver == ica.NaturalGradient && testing.Short() {
			continue
		}
		l, err := gabor.Learn(t.Context(), patches, options)
		if err != nil {
			t.Fatal(err)
		}
		unmixing := mat.NewDense(16, 16, nil)
		for i, v := range l.Filters().Values {
			unmixing.Set(i/16, i%16, float64(v))
		}
		if distance := ica.Amari(unmixing, mixing); !(distance < 0.03) || !(l.Residual < l.Tolerance) {
			t.Errorf("%+v: Amari distance %.3f, residual %v", options, distance, l.Residual)
		}
		if options.Rounds > 0 && l.Iterations > 0 {
			t.Errorf("%+v: the rounds left %d iterations to do", options, l.Iterations)
		}
	}
}

func TestResumedRoundsGiveTheSameFilters(t *testing.T) {
	patches, _ := mixed(1)
	whole, err := gabor.Learn(t.Context(), patches, gabor.LearnOptions{Rounds: 2})
	if err != nil {
		t.Fatal(err)
	}
	path, stop := filepath.Join(t.TempDir(), "checkpoint"), errors.New("stop")
	_, err = gabor.Learn(t.Context(), patches, gabor.LearnOptions{Rounds: 2, Progress: func(l gabor.Learning) error { return errors.Join(stop, l.Save(path)) }})
	checkpoint, loadErr := gabor.LoadCheckpoint(path)
	if !errors.Is(err, stop) || loadErr != nil || checkpoint.Rounds != 1 {
		t.Fatal(err, loadErr)
	}
	resumed, err := gabor.Learn(t.Context(), patches, gabor.LearnOptions{Rounds: 2, Resume: checkpoint})
	if err != nil || !slices.Equal(resumed.Filters().Values, whole.Filters().Values) {
		t.Errorf("the filters differ; error %v", err)
	}
	others, _ := mixed(2)
	if _, err := gabor.Learn(t.Context(), others, gabor.LearnOptions{Rounds: 2, Resume: checkpoint}); !errors.Is(err, gabor.ErrOtherTask) {
		t.Errorf("with other patches, error = %v", err)
	}
}

func TestCheckpointVersions(t *testing.T) {
	c, err := gabor.LoadCheckpoint("testdata/version1.checkpoint")
	if err != nil || c.Rounds != 2 || c.Iterations != 1 || len(c.Unmixing) != 256 {
		t.Errorf("%+v, error %v", c, err)
	}
	path := filepath.Join(t.TempDir(), "checkpoint")
	for text, want := range map[string]string{`{"version":2,"rounds":[]}`: "newer", `{}`: "not a checkpoint", `{"version":1,"rou`: "not a checkpoint"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := gabor.LoadCheckpoint(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error = %v", text, err)
		}
	}
}
