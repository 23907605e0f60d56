package cli

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func TestCompletions(t *testing.T) {
	var grammar struct {
		Run struct {
			Files   []string `arg:""`
			Samples int
			Seed    int
		} `cmd:"" default:"withargs"`
		Serve  struct{ Listen string } `cmd:""`
		Secret struct{}                `cmd:"" hidden:""`
	}
	root := kong.Must(&grammar).Model.Node
	for line, want := range map[string]string{
		"ingest se":            "serve",
		"ingest --s":           "--samples --seed",
		"ingest a.mp4 --sa":    "--samples",
		"ingest serve --":      "--help --listen",
		"ingest ":              "",
		"ingest --samples 3 s": "",
		"ingest":               "",
	} {
		if got := strings.Join(completions(root, line), " "); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
