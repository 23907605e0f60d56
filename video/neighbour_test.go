package video

import (
	"debug/elf"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
)

func TestAnotherUserOfFFmpegIsLeftAlone(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	program := filepath.Join(t.TempDir(), "neighbour")
	build := exec.Command("go", "build", "-tags", "gocv_specific_modules,gocv_videoio", "-o", program, "./testdata/neighbour")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	output, err := exec.Command(program, cliptest.Make(t, "a.mp4", h264)).CombinedOutput()
	if err != nil || !strings.HasSuffix(string(output), "\n60 EOF\n") || !strings.Contains(string(output), "No start code") {
		t.Errorf("%v; the neighbour's errors should be printed, and the clip be whole:\n%.500s", err, output)
	}

	file, err := elf.Open(program)
	if err != nil {
		t.Skip(err)
	}
	defer file.Close()
	imported, _ := file.ImportedSymbols()
	if !slices.ContainsFunc(imported, func(s elf.ImportedSymbol) bool { return s.Name == "avcodec_open2" }) {
		t.Error("avcodec_open2 is not FFmpeg's own")
	}
}
