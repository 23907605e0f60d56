package cli

import (
	"slices"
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
	for line, want := range map[string]string{
		"ingest se":            "serve",
		"ingest --s":           "--samples --seed",
		"ingest a.mp4 --sa":    "--samples",
		"ingest serve --":      "--help --listen",
		"ingest ":              "",
		"ingest --samples 3 s": "",
	} {
		var out strings.Builder
		t.Setenv("COMP_LINE", line)
		if !completed(kong.Must(&grammar, kong.Writers(&out, &out))) {
			t.Errorf("%q was not answered", line)
		}
		if got := strings.Join(slices.Sorted(strings.FieldsSeq(out.String())), " "); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
