// Package cliptest makes real encoded clips for tests, with the ffmpeg program.
package cliptest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// H264 is ffmpeg's options for an ordinary clip.
const H264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p -g 15"

// StillAndNoisy is ffmpeg's filters for a clip's first picture, held, with a sensor's noise.
const StillAndNoisy = "trim=end_frame=1,loop=-1:1,noise=alls=6:allf=t"

// Make runs ffmpeg and returns the file, of the given name, that it wrote. Options
// are split at spaces, and each "%" among them stands for the next of inputs.
func Make(tb testing.TB, name, options string, inputs ...string) string {
	tb.Helper()
	args := strings.Fields("-v error -nostdin " + options)
	for i, arg := range args {
		if arg == "%" {
			args[i], inputs = inputs[0], inputs[1:]
		}
	}
	path := filepath.Join(tb.TempDir(), name)
	if output, err := exec.CommandContext(tb.Context(), "ffmpeg", append(args, path)...).CombinedOutput(); err != nil {
		tb.Fatalf("ffmpeg %s: %v\n%s", options, err, output)
	}
	return path
}

// Read returns a file's bytes.
func Read(tb testing.TB, path string) []byte {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// Write makes a file, and any folders that it needs, and returns its path.
func Write(tb testing.TB, path string, data []byte) string {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o666); err != nil {
		tb.Fatal(err)
	}
	return path
}
