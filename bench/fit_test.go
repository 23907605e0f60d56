package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/internal/app/results"
	"github.com/kinesix/kinesix/internal/file/npy"
	"github.com/kinesix/kinesix/internal/testkit/mixture"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

const fitSamples = 65000

func fitMixture() []float32 {
	values, _ := mixture.New(1, fitSamples, filters.Channels, 0.1, mixture.Six()...)
	return values
}

// fitFootage returns a preset's channels from the real clips.
func fitFootage(b *testing.B, preset string) (values []float32) {
	dir := b.TempDir()
	if got := testbin.Run(b, "cmd/ingest", testbin.Data(b, "clips"), "--config", preset, "--samples", "18", "--channels", "--out", dir); got.Status != 0 {
		b.Fatal(got.Stderr)
	}
	files, err := results.List([]string{dir})
	must(b, err)
	for _, file := range files {
		must(b, results.Read(b.Context(), file, results.Handler{Message: func(m *feed.Message) error {
			for _, sample := range m.Samples {
				values = append(values, sample.Channels...)
			}
			return nil
		}}))
	}
	return values[:min(len(values), fitSamples*filters.Channels)]
}

func fitFile(b *testing.B, values []float32, repeats int) string {
	path := filepath.Join(b.TempDir(), "samples.npy")
	w, err := npy.Create(path, nil, filters.Channels)
	must(b, err)
	for range repeats {
		must(b, w.Write(values))
	}
	must(b, w.Commit())
	return path
}

// BenchmarkFit compares the whole fit of 65,000 x 24 samples, covariance included,
// with scikit-learn's FastICA at the same tolerance. Both are medians over five
// seeds. The target for sklearn/ours is at least 2, and for s-command under 0.1.
func BenchmarkFit(b *testing.B) {
	const tolerance = 1e-4
	for _, data := range []string{"mixture", "default", "paper"} {
		b.Run(data, func(b *testing.B) {
			values := fitMixture()
			if data != "mixture" {
				values = fitFootage(b, data)
			}
			path, reduce := fitFile(b, values, 1), testbin.Path(b, "cmd/reduce")
			printed, err := exec.Command(python, "fastica.py", path, fmt.Sprint(tolerance)).Output()
			if err != nil {
				b.Skipf("needs python3-sklearn: %v", err)
			}
			theirs, err := strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)
			must(b, err)

			var ours, command []float64
			for b.Loop() {
				for seed := range uint64(5) {
					began := time.Now()
					samples, err := filters.NewSamples(filters.Channels, 0, seed)
					must(b, err)
					must(b, samples.Add(values))
					_, err = filters.Fit(b.Context(), samples, filters.FitOptions{FastICA: ica.FastICAOptions{Tolerance: tolerance}})
					must(b, err)
					ours = append(ours, time.Since(began).Seconds())
				}
				command = append(command, together(b, exec.Command(reduce, "fit", path, "--out", path+".json")))
			}
			b.ReportMetric(1000*median(ours), "ms-ours")
			b.ReportMetric(theirs/median(ours), "sklearn/ours")
			b.ReportMetric(median(command), "s-command")
		})
	}
}

// BenchmarkFitTenMillion has a target of under 300 MB.
func BenchmarkFitTenMillion(b *testing.B) {
	path, reduce := fitFile(b, fitMixture(), 1+10_000_000/fitSamples), testbin.Path(b, "cmd/reduce")
	for b.Loop() {
		used := measure(b, reduce, "fit", path, "--out", path+".json")
		b.ReportMetric(used.wall, "s-command")
		b.ReportMetric(used.megabytes, "MB-resident")
	}
}
