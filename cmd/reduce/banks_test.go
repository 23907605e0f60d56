package main

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/file/npy"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/mixture"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

// workplace runs our programs in a folder of its own.
type workplace struct {
	*testing.T
	dir string
}

func newWorkplace(t *testing.T) workplace {
	t.Parallel()
	return workplace{t, t.TempDir()}
}

// run expects a status of a command line that spaces split.
func (w workplace) run(status int, line string, more ...string) testbin.Outcome {
	w.Helper()
	words := append(strings.Fields(line), more...)
	cmd := exec.Command(testbin.Path(w, "cmd/"+words[0]), words[1:]...)
	cmd.Dir = w.dir
	got := testbin.Finish(w, cmd)
	if got.Status != status {
		w.Fatalf("%s: status %d, want %d\n%s", line, got.Status, status, got.Stderr)
	}
	return got
}

func (w workplace) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w workplace) read(name string) string {
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	w.must(err)
	return string(text)
}

func (w workplace) bank(name string) *filters.Bank {
	bank, err := filters.Read(strings.NewReader(w.read(name)), "bank")
	w.must(err)
	return bank
}

func (w workplace) table(name string, width int, values []float32) {
	file, err := npy.Create(filepath.Join(w.dir, name), nil, width)
	w.must(err)
	w.must(file.Write(values))
	w.must(file.Commit())
}

func (w workplace) clip() string {
	return cliptest.Make(w, "clip.mp4", "-f lavfi -i testsrc2=160x120:30 -frames:v 30 -c:v libx264 -pix_fmt yuv420p")
}

func samplesOf(t testing.TB, lines string) (samples []feed.Sample) {
	for _, m := range feedtest.Lines(t, lines) {
		samples = append(samples, m.Samples...)
	}
	return samples
}

func TestLearnAndDeploy(t *testing.T) {
	w := newWorkplace(t)
	clip, server := w.clip(), feedtest.StartServer(t)
	w.run(0, "ingest --nats", server.URL, clip) // stored without channels, and so passed over
	w.run(0, "ingest --channels --colour --out c.jsonl --nats", server.URL, clip)
	w.run(0, "reduce fit --out stored.json", server.URL)
	for _, input := range []string{"c.csv", "c.parquet", "folder/"} {
		w.run(0, "reduce apply c.jsonl --bank orthonormal --channels --out", input)
	}
	want := samplesOf(t, w.run(0, "ingest --bank stored.json --out -", clip).Stdout)
	for _, input := range []string{"c.jsonl", "c.csv", "c.parquet", "folder"} {
		w.run(0, "reduce fit --out mine.json", input)
		if w.bank("mine.json").ID() != w.bank("stored.json").ID() {
			t.Errorf("%s gives another bank than NATS", input)
		}
		got := samplesOf(t, w.run(0, "reduce apply --bank mine.json", input).Stdout)
		if len(got) == 0 || !cmp.Equal(got, want, cmpopts.IgnoreFields(feed.Sample{}, "Colour")) {
			t.Errorf("apply on %s differs from ingest --bank", input)
		}
	}

	w.run(0, "reduce fit c.jsonl --colour --out colour.json")
	if got := samplesOf(t, w.run(0, "reduce apply c.jsonl --bank colour.json").Stdout); len(got[0].Features) != 6 {
		t.Errorf("colour features = %v", got[0].Features)
	}

	w.run(0, "ingest --config paper --channels --out paper.jsonl", clip)
	for _, refused := range []testbin.Outcome{
		w.run(2, "ingest --config paper --bank mine.json --out -", clip),
		w.run(1, "reduce apply paper.jsonl --bank mine.json"),
		w.run(1, "reduce fit c.jsonl paper.jsonl --out both.json"),
	} {
		if !strings.Contains(refused.Stderr, "motion model") {
			t.Errorf("refusal: %s", refused.Stderr)
		}
	}
}

func TestEachPresetHasItsShippedBank(t *testing.T) {
	for _, config := range []configs.Config{configs.Default(), configs.Paper()} {
		if _, err := filters.Load("ica", config.Analysis.ModelID()); err != nil {
			t.Errorf("%v\nrun scripts/learn-banks.sh", err)
		}
	}
}

func TestFailuresWriteNothing(t *testing.T) {
	w := newWorkplace(t)
	good, _ := mixture.New(1, 500, 24, 0.01, mixture.Six()...)
	flat, _ := mixture.New(1, 500, 24, 0, mixture.Laplace, mixture.Uniform)
	w.table("good.npy", 24, good)
	w.table("flat.npy", 24, flat)
	w.table("narrow.npy", 12, good)
	w.table("nan.npy", 24, slices.Replace(good, 50, 51, float32(math.NaN())))
	for line, want := range map[string]string{
		"fit flat.npy":                      "rank 2",
		"fit nan.npy":                       "sample 3 holds NaN in column 3",
		"fit good.npy --iterations 1":       "did not converge",
		"fit good.npy narrow.npy":           "narrow.npy: its rows have 12 columns",
		"fit missing.csv":                   "missing.csv: no such file",
		"apply narrow.npy --bank mean":      "takes 24",
		"apply good.npy nan.npy --bank ica": "sample 503 holds NaN",
		"derive --gram-schmidt mean":        "filter 5",
	} {
		if got := w.run(1, "reduce "+line+" --out result.csv").Stderr; !strings.Contains(got, want) {
			t.Errorf("%s: %s", line, got)
		}
	}
	for _, line := range []string{
		"fit good.npy --out good.npy", "fit good.npy --out b.json --variance 90", "fit good.npy --out b.json --components 0",
		"apply good.npy --bank mean --out good.npy", "apply good.npy --bank meen", "recover", "recover --features 1,2", "derive --degree 6",
	} {
		w.run(2, "reduce "+line)
	}
	if left, _ := os.ReadDir(w.dir); len(left) != 4 {
		t.Errorf("files: %v", left)
	}
}

func TestRecoverUndoesApply(t *testing.T) {
	w := newWorkplace(t)
	alone := make([]float32, 24*24)
	for c := range 24 {
		alone[25*c] = 2
	}
	w.table("alone.npy", 24, alone)
	w.run(0, "reduce apply alone.npy --bank orthonormal --out y.csv")
	lines := json.NewDecoder(strings.NewReader(w.run(0, "reduce recover y.csv").Stdout))
	for c := range 24 {
		var got struct {
			Active    []int
			Ambiguous bool
		}
		if w.must(lines.Decode(&got)); got.Ambiguous || !slices.Equal(got.Active, []int{c}) {
			t.Errorf("channel %d came back as %+v", c, got)
		}
	}
	if got := w.run(0, "reduce recover --features -0.386,-0.386,0,0,0,0").Stdout; !strings.HasPrefix(got, "channel 6 (up_0) = 1,") {
		t.Error(got)
	}
	w.run(0, "reduce derive --out derived.json")
	if got := w.run(0, "reduce recover --pairs --bank derived.json").Stdout; strings.Count(got, "\n") != 1+276 {
		t.Error(got)
	}
}

func TestReport(t *testing.T) {
	w := newWorkplace(t)
	values, _ := mixture.New(1, 2000, 24, 0.01, mixture.Six()...)
	w.table("<i>.npy", 24, values)
	w.run(0, "reduce fit <i>.npy --components 3 --out mine.json")
	w.run(0, "reduce report <i>.npy --bank mine.json --out page.html")
	page := w.read("page.html")
	for part, want := range map[string]int{`class="plus"`: 7*6 + 3, `class="signatures"`: 8, "bits</td>": 8, "<i>": 0, "&lt;i&gt;.npy": 1, `="http`: 0} {
		if got := strings.Count(page, part); got != want {
			t.Errorf("the page has %d of %s, want %d", got, part, want)
		}
	}
}
