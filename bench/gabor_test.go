package bench

import (
	"cmp"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/filters/patch"
	"github.com/kinesix/kinesix/internal/file/npy"
	"github.com/kinesix/kinesix/internal/kernel/openblas"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

func gaborPhotos(b *testing.B) (images []*patch.Image) {
	paths, err := filepath.Glob(filepath.Join(testbin.Data(b, "photos"), "*.iml"))
	must(b, err)
	for _, path := range paths {
		file, err := os.Open(path)
		must(b, err)
		m, err := patch.ReadVanHateren(file)
		must(b, errors.Join(err, file.Close()))
		images = append(images, m)
	}
	return images
}

func gaborSave(b *testing.B, values []float32, width int) string {
	path := filepath.Join(b.TempDir(), "table.npy")
	w, err := npy.Create(path, nil, width)
	must(b, err)
	must(b, errors.Join(w.Write(values), w.Commit()))
	return path
}

// gaborPicard returns picard's unmixing matrix and the seconds it took.
func gaborPicard(b *testing.B, python string, p ica.Problem) (*mat.Dense, float64) {
	count, pixels := p.Data.Dims()
	patches, square := make([]float32, count*pixels), make([]float32, pixels*pixels)
	p.Data.Block(patches, 0)
	for i, v := range p.Whitening.RawMatrix().Data {
		square[i] = float32(v)
	}
	out, iterations := filepath.Join(b.TempDir(), "unmixing.npy"), cmp.Or(os.Getenv("PICARD_ITERATIONS"), "20")
	printed, err := exec.Command(python, "picard_peer.py", gaborSave(b, patches, pixels), gaborSave(b, square, pixels), out, iterations).Output()
	must(b, err)
	seconds, err := strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)
	must(b, err)

	file, err := os.Open(out)
	must(b, err)
	defer file.Close()
	array, err := npy.NewReader(file)
	must(b, err)
	_, err = array.Read(square)
	must(b, err)
	unmixing := mat.NewDense(pixels, pixels, nil)
	unmixing.Apply(func(i, j int, _ float64) float64 { return float64(square[i*pixels+j]) }, unmixing)
	return unmixing, seconds
}

// BenchmarkGaborLearn times how long Learn takes to get below the loss that picard has
// after 20 iterations (or PICARD_ITERATIONS) on 100,000 centred patches. Both start
// from one matrix, and one function scores both on all the patches, off the clock. Only
// ours pays for the whitening. The target for picard/ours is at least 2.
func BenchmarkGaborLearn(b *testing.B) {
	python := cmp.Or(os.Getenv("PICARD_PYTHON"), "python3")
	if err := exec.Command(python, "-c", "import picard").Run(); err != nil {
		b.Skipf("set PICARD_PYTHON to a Python that has python-picard: %v", err)
	}
	openblas.Use()
	patches, err := patch.Choose(b.Context(), gaborPhotos(b), patch.Options{Count: 100_000})
	must(b, err)
	problem, err := gabor.Whiten(patches)
	must(b, err)
	unmixing, theirs := gaborPicard(b, python, problem)
	lossAt := func(w *mat.Dense) float64 {
		result, err := ica.Infomax(b.Context(), problem, ica.InfomaxOptions{Nonlinearity: ica.Tanh, Start: w, Tolerance: math.Inf(1)})
		must(b, err)
		return result.Loss
	}
	target := lossAt(unmixing)

	reached := errors.New("reached")
	for b.Loop() {
		var ours time.Duration
		began := time.Now()
		_, err := gabor.Learn(b.Context(), patches, gabor.LearnOptions{Nonlinearity: ica.Tanh, Tolerance: 1e-7, Progress: func(l gabor.Learning) error {
			ours += time.Since(began)
			loss := lossAt(mat.NewDense(441, 441, l.Unmixing))
			if began = time.Now(); loss <= target {
				return reached
			}
			return nil
		}})
		if !errors.Is(err, reached) {
			b.Fatalf("never reached the loss %v: %v", target, err)
		}
		b.ReportMetric(target, "loss")
		b.ReportMetric(ours.Seconds(), "s-ours")
		b.ReportMetric(theirs/ours.Seconds(), "picard/ours")
	}
	b.Log("OpenBLAS kernel", openblas.Kernel())
}

// BenchmarkGaborCommands learns briefly from the paper's 2.8 million patches, with a
// target of under 2000 MB, and fits the 441 filters, with a target of under 3 s.
func BenchmarkGaborCommands(b *testing.B) {
	program, filters := testbin.Path(b, "cmd/gabor"), filepath.Join(b.TempDir(), "filters.npy")
	for b.Loop() {
		learning := measure(b, program, "learn", testbin.Data(b, "photos"), "--turns", "--rounds", "4", "--tolerance", "1", "--out", filters)
		b.ReportMetric(learning.wall, "s-learn")
		b.ReportMetric(learning.megabytes, "MB-learn")
		b.ReportMetric(together(b, exec.Command(program, "fit", filters, "--out", filters+".csv")), "s-fit")
	}
}

// BenchmarkGaborNonlinearity checks the paper's claim that tanh and the logistic give
// the same filters. From 12x12 filters learned with the logistic, it goes on with each
// for 30 iterations, and reports how well each filter correlates with its twin.
func BenchmarkGaborNonlinearity(b *testing.B) {
	openblas.Use()
	patches, err := patch.Choose(b.Context(), gaborPhotos(b), patch.Options{Size: 12, Count: 500_000})
	must(b, err)
	problem, err := gabor.Whiten(patches)
	must(b, err)
	for b.Loop() {
		learned, err := gabor.Learn(b.Context(), patches, gabor.LearnOptions{})
		must(b, err)
		var filters []*mat.Dense
		for _, f := range []ica.Nonlinearity{ica.Logistic, ica.Tanh} {
			result, err := ica.Infomax(b.Context(), problem, ica.InfomaxOptions{Nonlinearity: f, Start: mat.NewDense(144, 144, learned.Unmixing), MaxIterations: 30})
			if !errors.As(err, new(*ica.ConvergenceError)) {
				must(b, err)
			}
			b.ReportMetric(result.Residual, "residual-"+string(f))
			filters = append(filters, problem.Filters(result.Unmixing))
		}
		correlations := make([]float64, 144)
		for i := range correlations {
			correlations[i] = stat.Correlation(filters[0].RawRowView(i), filters[1].RawRowView(i), nil)
		}
		b.ReportMetric(median(correlations), "median-correlation")
		b.ReportMetric(float64(floats.Count(func(r float64) bool { return r > 0.95 }, correlations)), "of-144-above-0.95")
	}
}
