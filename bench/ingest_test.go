package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

// BenchmarkIngest sets the whole command beside bare decoding, and its own share of
// the processor time beside optical flow.
func BenchmarkIngest(b *testing.B) {
	for _, c := range []struct {
		name, size string
		frames     int
		filters    []string
	}{{"640x480", "640x480", 4500, nil}, {"1920x1080", "1920x1080", 900, nil}, {"still", "640x480", 4500, []string{cliptest.StillAndNoisy}}} {
		b.Run(c.name, func(b *testing.B) {
			ingest, path, frames := testbin.Path(b, "cmd/ingest"), footage(b, c.size, c.frames, c.filters...), float64(c.frames)
			figures := medians{}
			for range rounds {
				decoding, ours := ffmpeg(b, "-i", path, "-f", "null", "-"), measure(b, ingest, path, "--out", "-")
				figures.add("frames/s", frames/ours.wall)
				figures.add("wall/ffmpeg", ours.wall/decoding.wall)
				if peer := disPeer(b, "cost", path); peer != nil {
					var reading, flow float64
					_, err := fmt.Sscan(testbin.Finish(b, peer).Stdout, &reading, &flow)
					must(b, err)
					figures.add("analysis-ms", 1000*(ours.cpu/frames-reading))
					figures.add("analysis/DIS", (ours.cpu/frames-reading)/flow)
				}
			}
			figures.report(b)
		})
	}
}

func BenchmarkMemory(b *testing.B) {
	for _, frames := range []int{450, 4500} {
		b.Run(fmt.Sprint("1920x1080/", frames, "-frames"), func(b *testing.B) {
			used := measure(b, testbin.Path(b, "cmd/ingest"), footage(b, "1920x1080", frames, square), "--out", "-")
			medians{"MB-resident": {used.megabytes}}.report(b)
		})
	}
}

// BenchmarkPaths times the other ways through a clip of 32 s, beside decoding all of it.
// The targets are 1.6 for a pipe, 0.45 for the last 2 s and 1.15 at 3 frames a second.
func BenchmarkPaths(b *testing.B) {
	ingest, path := testbin.Path(b, "cmd/ingest"), footage(b, "640x480", 6*pieceFrames, square, "setpts=N/28/TB", "fps=28")
	stream := filepath.Join(b.TempDir(), "clip.ts")
	ffmpeg(b, "-i", path, "-c", "copy", stream)
	for _, c := range []struct{ name, arguments string }{
		{"file", `"$1"`},
		{"pipe", `- < <(cat "$2")`},
		{"last-2-seconds", `"$1" --start 30`},
		{"3-frames-a-second", `"$1" --max-fps 3`},
		{"maps", `"$1" --maps "$3"/`},
		{"saliency-map", `"$1" --maps "$3"/ --map-kinds saliency`},
		{"preview", `"$1" --preview "$3"/`},
	} {
		b.Run(c.name, func(b *testing.B) {
			figures, out := medians{}, b.TempDir()
			for range rounds {
				must(b, os.RemoveAll(out))
				decoding := ffmpeg(b, "-i", path, "-f", "null", "-")
				ours := measure(b, "bash", "-c", `exec "$0" --out - `+c.arguments, ingest, path, stream, out)
				figures.add("wall/ffmpeg", ours.wall/decoding.wall)
			}
			figures.report(b)
		})
	}
}

// BenchmarkShapes runs each unusual input and option once.
func BenchmarkShapes(b *testing.B) {
	for _, c := range []struct {
		name, size    string
		frames, clips int
		flags         string
	}{
		{"0.2-seconds", "640x480", 6, 1, ""},
		{"one-hour", "160x120", 108_000, 1, ""},
		{"1000-clips", "320x240", 30, 1000, ""},
		{"4K", "3840x2160", 150, 1, ""},
		{"portrait", "1080x1920", 450, 1, ""},
		{"usual", "640x480", 1500, 1, ""},
		{"1-sample", "640x480", 1500, 1, "--samples 1"},
		{"1000-samples", "640x480", 1500, 1, "--samples 1000"},
		{"paper", "640x480", 1500, 1, "--config paper"},
		{"csv", "640x480", 1500, 1, "--channels --format csv"},
		{"parquet", "640x480", 1500, 1, "--channels --format parquet"},
		{"context", "640x480", 1500, 1, "--context"},
		{"256-regions", "640x480", 1500, 1, "--cells 16x16"},
		{"plain-Go", "640x480", 1500, 1, ""},
	} {
		b.Run(c.name, func(b *testing.B) {
			path, in, out := footage(b, c.size, c.frames, square), b.TempDir(), b.TempDir()
			for i := range c.clips {
				must(b, os.Link(path, filepath.Join(in, fmt.Sprint(i, ".mp4"))))
			}
			ingest := testbin.Path(b, "cmd/ingest")
			if c.name == "plain-Go" {
				b.Setenv("GODEBUG", "cpu.avx2=off")
			}
			// One long clip gives FFmpeg the same frames with no files to open.
			decoding := ffmpeg(b, "-stream_loop", fmt.Sprint(c.clips-1), "-i", path, "-f", "null", "-")
			ours := measure(b, ingest, append(strings.Fields(strings.ReplaceAll(c.flags, "OUT", out)), in, "--out", out)...)
			medians{
				"frames/s": {float64(c.frames*c.clips) / ours.wall}, "wall/ffmpeg": {ours.wall / decoding.wall},
				"cores": {ours.cpu / ours.wall}, "MB-resident": {ours.megabytes},
			}.report(b)
		})
	}
}
