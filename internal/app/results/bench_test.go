package results_test

import (
	"path/filepath"
	"testing"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/results"
)

// BenchmarkTables writes and reads 10,000 frames, each with ten samples and their channels.
func BenchmarkTables(b *testing.B) {
	m := moving(0, 1)
	m.Samples = nil
	for i := range 10 {
		m.Samples = append(m.Samples, feed.Sample{Features: ramp(6, 0.37*float32(i)), Channels: ramp(24, 0.011*float32(i))})
	}
	for _, format := range []string{"csv", "parquet"} {
		path := filepath.Join(b.TempDir(), "a."+format)
		b.Run("write "+format, func(b *testing.B) {
			for b.Loop() {
				sink := open(b, path, results.Options{})
				for m.Frame = 0; m.Frame < 10_000; m.Frame++ {
					must(b, sink.Write(b.Context(), m))
				}
				must(b, sink.Close())
			}
		})
		b.Run("read "+format, func(b *testing.B) {
			for b.Loop() {
				must(b, results.Read(b.Context(), path, results.Handler{Message: func(*feed.Message) error { return nil }}))
			}
		})
	}
}
