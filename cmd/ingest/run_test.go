package main

import (
	"fmt"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/file/npy"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/internal/testkit/scene/clip"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video"
)

// desk is a folder in which ingest runs.
type desk struct {
	*testing.T
	dir string
}

// newDesk holds a clip of a ball that rises, under each of the names.
func newDesk(t *testing.T, frames int, names ...string) desk {
	d := desk{t, t.TempDir()}
	rising := scene.Scene{Width: 160, Height: 120, Rate: 30, Frames: frames, Layers: []scene.Layer{
		{Paint: scene.Mottled(1, scene.Grey(0.4), 0.5)},
		{Paint: scene.Mottled(2, scene.Grey(0.6), 0.6), Path: scene.Drift(0, -0.2, 0, 0.3), Radius: 0.2},
	}}
	d.must(clip.Write(d.path(names[0]), rising))
	for _, name := range names[1:] {
		d.write(name, d.read(names[0]))
	}
	return d
}

func (d desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d desk) path(name string) string { return filepath.Join(d.dir, name) }

func (d desk) write(name, text string) { d.must(os.WriteFile(d.path(name), []byte(text), 0o600)) }

func (d desk) read(name string) string {
	d.Helper()
	text, err := os.ReadFile(d.path(name))
	d.must(err)
	return string(text)
}

func (d desk) files() (names []string) {
	entries, err := os.ReadDir(d.dir)
	d.must(err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (d desk) command(program, args string) *exec.Cmd {
	cmd := exec.Command(testbin.Path(d, "cmd/"+program), strings.Fields(args)...)
	cmd.Dir = d.dir
	return cmd
}

func (d desk) ingest(status int, args string) testbin.Outcome {
	d.Helper()
	outcome := testbin.Finish(d, d.command("ingest", args))
	if outcome.Status != status {
		d.Fatalf("ingest %s: exit status %d, want %d\n%s", args, outcome.Status, status, outcome.Stderr)
	}
	return outcome
}

var runID = regexp.MustCompile(`"run":"[^"]*"`)

func withoutRun(jsonl string) string { return runID.ReplaceAllString(jsonl, "") }

func TestAClipComesBackFromTheEmbeddedBroker(t *testing.T) {
	feedtest.Embedded(t)
	d := newDesk(t, 30, "ball.mp4")
	d.ingest(0, "ball.mp4 --seed 2") // another run, which the hint must leave out
	hint := regexp.MustCompile(`reduce (tail.*)`).FindStringSubmatch(d.ingest(0, "ball.mp4").Stderr)
	if hint == nil {
		t.Fatal("ingest does not say how to read the results")
	}
	replayed := testbin.Finish(t, d.command("reduce", hint[1]+" --no-follow")).Stdout
	if saved := d.ingest(0, "ball.mp4 --out -").Stdout; withoutRun(replayed) != withoutRun(saved) {
		t.Fatalf("the broker gave\n%s\nand --out\n%s", replayed, saved)
	}

	var right, up float64
	for _, m := range feedtest.Lines(t, replayed) {
		for _, s := range m.Samples {
			right, up = right+float64(s.Features[2]-s.Features[3]), up+float64(s.Features[2]+s.Features[3])
		}
	}
	if degrees := math.Atan2(up, right) * 180 / math.Pi; math.Abs(degrees-90) > 5 {
		t.Errorf("the ball rises at %.0f degrees", degrees)
	}
}

func TestOutAloneIgnoresNATSURLButJoinsTheFlag(t *testing.T) {
	server := feedtest.StartServer(t)
	t.Setenv("NATS_URL", server.URL)
	d := newDesk(t, 5, "alone.mp4", "both.mp4")
	d.ingest(0, "alone.mp4 --out alone.jsonl")
	d.ingest(0, "both.mp4 --out both.jsonl --nats "+server.URL)
	stored := feedtest.Stored(t, feedtest.Connect(t, server.URL), feed.Subscription{})
	if saved := feedtest.Lines(t, d.read("both.jsonl")); len(stored) != 7 || len(saved) != 7 || stored[0].Source != "both" {
		t.Errorf("%d messages stored and %d saved, want 7 of both.mp4", len(stored), len(saved))
	}
}

func TestBadInputsGetALineEachAndTheOthersFinish(t *testing.T) {
	d := newDesk(t, 5, "good.mp4")
	d.write("empty.mp4", "")
	d.write("notes.txt", strings.Repeat("Notes on the recordings.\n", 500))
	outcome := d.ingest(1, "missing.mp4 empty.mp4 good.mp4 notes.txt --out -")
	var ends []string
	for _, m := range feedtest.Lines(t, outcome.Stdout) {
		if m.Type == feed.TypeEnd {
			ends = append(ends, fmt.Sprint(m.Source, " ", m.Status, " ", m.Frames))
		}
	}
	if want := []string{"missing failed 0", "empty failed 0", "good complete 5", "notes failed 0"}; !slices.Equal(ends, want) {
		t.Errorf("ends %q, want %q", ends, want)
	}
	for _, name := range []string{"missing.mp4", "empty.mp4", "good.mp4", "notes.txt"} {
		if strings.Count(outcome.Stderr, name) != 1 || strings.Count(outcome.Stderr, "\n") != 5 {
			t.Errorf("want one line about %s:\n%s", name, outcome.Stderr)
		}
	}
}

func TestWrongUsageChangesNothing(t *testing.T) {
	d := newDesk(t, 3, "a.mp4", "b.jsonl")
	d.write("typo.yaml", "seed: 2\nsampels: 3\n")
	before, original := d.files(), d.read("a.mp4")
	for args, want := range map[string]string{
		"":                                      "expected",
		"a.mp4 --out - --config typo.yaml":      `typo.yaml: line 2: unknown key "sampels"`,
		"a.mp4 --out - --samples 0":             "from 1 to 1000",
		"a.mp4 --out - --bank nonesuch":         "nonesuch",
		"a.mp4 --out - --start soon":            "not a time",
		"a.mp4 --out x.doc":                     "format",
		"a.mp4 --out x.jsonl --resume":          "--out DIR/",
		"b.jsonl --out ./b.jsonl":               "input",
		"a.mp4 --out - --preview a.mp4":         "input",
		"a.mp4 b.jsonl --out - --preview p.mp4": "holds one clip",
		"a.mp4 --out - --figure 2":              "--maps",
	} {
		if outcome := d.ingest(2, args); !strings.Contains(outcome.Stderr, want) || outcome.Stdout != "" {
			t.Errorf("ingest %s: want %q in %+v", args, want, outcome)
		}
	}
	if !slices.Equal(d.files(), before) || d.read("a.mp4") != original || d.read("b.jsonl") != original {
		t.Errorf("the files changed: %q", d.files())
	}
}

func TestCtrlCPublishesWhatWasComputed(t *testing.T) {
	server, d := feedtest.StartServer(t), desk{t, t.TempDir()}
	nc := feedtest.Connect(t, server.URL)
	cmd := d.command("ingest", "- --out seen.jsonl --nats "+server.URL)
	input, err := cmd.StdinPipe()
	d.must(err)
	inbox, process := feedtest.Follow(t, nc, feed.Subscription{Replay: true}), feedtest.Start(t, cmd)
	// The input stays open, so that only the signal can end the run.
	fmt.Fprint(input, "YUV4MPEG2 W64 H64 F30:1 Cmono\n"+strings.Repeat("FRAME\n"+strings.Repeat("x", 64*64), 200))
	inbox.WaitFor(20)
	if slices.Contains(d.files(), "seen.jsonl") {
		t.Error("the file is in place before it is whole")
	}
	if status := process.Interrupt(); status != 1 {
		t.Errorf("exit status %d", status)
	}
	for _, messages := range [][]*feed.Message{feedtest.Stored(t, nc, feed.Subscription{}), feedtest.Lines(t, d.read("seen.jsonl"))} {
		if end := messages[len(messages)-1]; end.Status != feed.Interrupted || end.Frames != len(messages)-2 || end.Frames < 19 {
			t.Errorf("%d messages end with %+v", len(messages), end)
		}
	}
}

func TestOneFileIsTheSameOnAnyNumberOfCores(t *testing.T) {
	d := newDesk(t, 20, "a.mp4", "b.mp4", "c.mp4", "d.mp4")
	t.Setenv("GOMAXPROCS", "1")
	want := withoutRun(d.ingest(0, ". --out -").Stdout)
	t.Setenv("GOMAXPROCS", "4")
	if got := withoutRun(d.ingest(0, ". --out -").Stdout); got != want || strings.Count(got, "\n") != 4*22 {
		t.Errorf("%d lines differ from the %d of one core", strings.Count(got, "\n"), strings.Count(want, "\n"))
	}
}

func TestEveryInstructionSetGivesTheSameFile(t *testing.T) {
	d := desk{t, t.TempDir()}
	d.must(clip.Write(d.path("odd.mp4"), scene.Demo(218, 134, 4))) // a grid of 195x120
	for _, preset := range []string{"default", "paper"} {
		args := "odd.mp4 --out - --channels --colour --texture --config " + preset
		t.Setenv("GODEBUG", "cpu.avx2=off")
		plain := withoutRun(d.ingest(0, args).Stdout)
		for _, setting := range []string{"cpu.avx512f=off", ""} {
			t.Setenv("GODEBUG", setting)
			if got := withoutRun(d.ingest(0, args).Stdout); got != plain || !strings.Contains(got, "channels") {
				t.Errorf("%s with GODEBUG=%s differs from plain Go", preset, setting)
			}
		}
	}
}

func TestResumeSkipsOnlyWhatWasFinishedAlike(t *testing.T) {
	d := newDesk(t, 5, "a.mp4", "b.mp4", "c.mp4")
	d.ingest(0, "a.mp4 b.mp4 --out done/")
	d.write("b.mp4", d.read("b.mp4"))
	for _, c := range []struct{ flags, skipped string }{
		{"--resume", "a.mp4"}, {"--resume", "a.mp4 b.mp4 c.mp4"}, {"", ""}, {"--resume --samples 3", ""}, {"--resume --start 0.1", ""},
		{"--resume --start 0.1 --fps 10", ""},
	} {
		var skipped []string
		for line := range strings.Lines(d.ingest(0, "a.mp4 b.mp4 c.mp4 --out done/ "+c.flags).Stderr) {
			if name, ok := strings.CutSuffix(line, ": already done\n"); ok {
				skipped = append(skipped, name)
			}
		}
		if got := strings.Join(skipped, " "); got != c.skipped {
			t.Errorf("%q skipped %q, want %q", c.flags, got, c.skipped)
		}
	}
}

func TestThePreviewShowsEveryFrameWithItsArrows(t *testing.T) {
	d := newDesk(t, 6, "ball.mp4")
	d.ingest(0, "ball.mp4 --out - --preview seen.mp4")
	reader, err := video.Open(t.Context(), d.path("seen.mp4"))
	d.must(err)
	defer reader.Close()
	var frame picture.Frame
	var glowing []bool
	for reader.Read(t.Context(), &frame) == nil {
		yellow, white := 0, 0
		for pixel := range slices.Chunk(frame.Pix, 3) {
			if int(pixel[2])-int(pixel[0]) > 60 {
				yellow++
			} else if slices.Min(pixel) > 245 {
				white++
			}
		}
		glowing = append(glowing, yellow > 100 && white > 100)
	}
	if want := []bool{false, true, true, true, true, true}; !slices.Equal(glowing, want) {
		t.Errorf("frames with a saliency map and arrows: %v, want %v", glowing, want)
	}
}

func TestMapsHoldTheSamplesValues(t *testing.T) {
	d := newDesk(t, 4, "ball.mp4")
	last := feedtest.Lines(t, d.ingest(0, "ball.mp4 --out - --channels --maps maps/ --figure 2").Stdout)[4]
	for name, of := range map[string]func(feed.Sample) []float32{
		"saliency": func(s feed.Sample) []float32 { return []float32{s.Saliency} },
		"channels": func(s feed.Sample) []float32 { return s.Channels },
		"features": func(s feed.Sample) []float32 { return s.Features },
	} {
		reader, err := npy.NewReader(strings.NewReader(d.read("maps/ball." + name + ".npy")))
		d.must(err)
		depth := len(of(last.Samples[0]))
		values := make([]float32, 4*120*160*depth)
		_, err = reader.Read(values)
		d.must(err)
		for _, s := range last.Samples {
			if got := values[((3*120+int(s.Y))*160+int(s.X))*depth:][:depth]; !slices.Equal(got, of(s)) || !slices.Equal(reader.Shape[:3], []int{4, 120, 160}) {
				t.Errorf("%s, of shape %v: %v, and the sample has %v", name, reader.Shape, got, of(s))
			}
		}
	}
	for _, name := range []string{"figure1", "figure5"} {
		_, err := png.Decode(strings.NewReader(d.read("maps/ball." + name + ".png")))
		d.must(err)
	}
	if outcome := d.ingest(1, "ball.mp4 --out - --maps maps/ --figure 9"); !strings.Contains(outcome.Stderr, "frame 9 was not reached") {
		t.Error(outcome.Stderr)
	}
}
