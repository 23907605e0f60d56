package pipeline_test

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/pipeline"
)

// The first run writes its messages to the file that KINESIX_REFERENCE names, and later
// ones must match them. `make purego` and `make arm64` compare their paths so.
func TestEveryProcessorGivesTheSameMessages(t *testing.T) {
	path := os.Getenv("KINESIX_REFERENCE")
	if path == "" {
		t.Skip("KINESIX_REFERENCE is not set")
	}
	var sink lines
	for _, options := range []pipeline.Options{{Config: configs.Default(), Context: true}, {Config: configs.Paper()}} {
		options.Run, options.Channels, options.Colour = "run", true, true
		p, err := pipeline.New(options)
		if err != nil {
			t.Fatal(err)
		}
		panning, still := scene.Demo(200, 150, 8), scene.Demo(90, 160, 8)
		still.Layers[0].Path = scene.Drift(0, 0, 0, 0)
		for _, s := range []scene.Scene{panning, still} {
			if result := p.Run(t.Context(), job("clip", s.Source()), &sink); result.Samples == 0 {
				t.Fatalf("%+v", result)
			}
		}
	}

	reference, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		reference, err = sink.text["clip"], os.WriteFile(path, sink.text["clip"], 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	got, want := strings.Split(string(sink.text["clip"]), "\n"), strings.Split(string(reference), "\n")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("message %d is\n%.2000s\nand was\n%.2000s", i, got[i], want[i])
		}
	}
}
