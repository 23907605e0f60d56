// Package bench holds the benchmarks behind docs/performance.md.
package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/internal/testkit/scene/clip"
)

// square is the filter for square pixels. Without it, a scaled clip keeps its shape.
const square = "setsar=1"

// pieceFrames is the length of the piece of footage that longer clips repeat.
const pieceFrames = 150

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// cost is what a program used.
type cost struct{ wall, cpu, megabytes float64 }

// measure runs a program under GNU time. Started directly, it would be charged with
// this process's own peak of memory.
func measure(b *testing.B, program string, args ...string) cost {
	b.Helper()
	peak := filepath.Join(b.TempDir(), "kilobytes")
	cmd := exec.Command("time", append([]string{"-f", "%M", "-o", peak, program}, args...)...)
	used := cost{wall: together(b, cmd)}
	used.cpu = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	text, err := os.ReadFile(peak)
	must(b, err)
	_, err = fmt.Sscan(string(text), &used.megabytes)
	must(b, err)
	used.megabytes /= 1024
	return used
}

// together runs the commands at once, discarding their output, and times them.
func together(b *testing.B, commands ...*exec.Cmd) float64 {
	b.Helper()
	began := time.Now()
	for _, cmd := range commands {
		cmd.Stderr = new(strings.Builder)
		must(b, cmd.Start())
	}
	for _, cmd := range commands {
		if err := cmd.Wait(); err != nil {
			b.Fatalf("%s: %v\n%s", cmd, err, cmd.Stderr)
		}
	}
	return time.Since(began).Seconds()
}

func ffmpeg(b *testing.B, args ...string) cost {
	b.Helper()
	return measure(b, "ffmpeg", append([]string{"-v", "error", "-nostdin", "-y"}, args...)...)
}

// footage returns H.264 of the given size and length, made from the clip that
// BENCH_CLIP names or else from a rendered scene, through any FFmpeg filters.
func footage(b *testing.B, size string, frames int, filters ...string) string {
	b.Helper()
	dir, source := b.TempDir(), os.Getenv("BENCH_CLIP")
	if source == "" {
		source = filepath.Join(dir, "rendered.mp4")
		must(b, clip.Write(source, scene.Demo(640, 480, 75)))
	}
	piece, whole := filepath.Join(dir, "piece.mp4"), filepath.Join(dir, "clip.mp4")
	ffmpeg(b, "-stream_loop", "-1", "-i", source, "-an", "-frames:v", fmt.Sprint(min(frames, pieceFrames)),
		"-vf", strings.Join(append([]string{"scale=" + size}, filters...), ","),
		"-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p", piece)
	ffmpeg(b, "-stream_loop", fmt.Sprint((frames-1)/pieceFrames), "-i", piece, "-c", "copy", whole)
	return whole
}

// disPeer returns the command of bench/dis_peer.py, or nil where it cannot run.
func disPeer(b *testing.B, args ...string) *exec.Cmd {
	b.Helper()
	if exec.Command(python, "-c", "import cv2").Run() != nil {
		b.Log("no comparison with DIS optical flow: install python3-opencv")
		return nil
	}
	return exec.Command(python, append([]string{"dis_peer.py"}, args...)...)
}

// python is Debian's, which sees Debian's packages.
const python = "/usr/bin/python3"

// rounds is how often a comparison is repeated, the two sides in turn.
const rounds = 5

// medians collects figures by their unit.
type medians map[string][]float64

func (m medians) add(unit string, value float64) { m[unit] = append(m[unit], value) }

func (m medians) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit, values := range m {
		b.ReportMetric(median(values), unit)
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
