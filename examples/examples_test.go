// Package examples tests the examples as a user runs them.
package examples

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video"
)

// motions give a ball's offset at a phase.
var motions = map[string]func(phase float64) (x, y float64){
	"sway":   func(phase float64) (x, y float64) { return math.Sin(phase), 0 },
	"bounce": func(phase float64) (x, y float64) { return 0, math.Sin(phase) },
	"circle": math.Sincos,
}

// render writes so many clips of each motion, as <motion>/<motion>-<n>.mp4. The
// seed decides their textures, sizes, places and speeds.
func render(t *testing.T, seed uint64, clips int) string {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(seed, 0))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	for _, name := range []string{"bounce", "circle", "sway"} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o755); err != nil {
			t.Fatal(err)
		}
		for i := range clips {
			x0, y0, reach, rate, phase := between(-0.2, 0.2), between(-0.1, 0.1), between(0.1, 0.2), between(4, 8), between(0, 7)
			film(t, filepath.Join(dir, name, fmt.Sprintf("%s-%d.mp4", name, i)), scene.Scene{Width: 96, Height: 72, Rate: 30, Frames: 60, Layers: []scene.Layer{
				{Paint: scene.Mottled(random.Uint64(), scene.Grey(between(0.3, 0.6)), 0.5)},
				{Paint: scene.Mottled(random.Uint64(), scene.Colour{0.8, between(0.2, 0.8), 0.3}, 1), Radius: between(0.12, 0.22), Path: func(at float64) (float64, float64) {
					x, y := motions[name](phase + rate*at)
					return x0 + reach*x, y0 + reach*y
				}},
			}})
		}
	}
	return dir
}

func film(t *testing.T, path string, s scene.Scene) {
	writer, err := video.Create(path, s.Width, s.Height, s.Rate)
	if err != nil {
		t.Fatal(err)
	}
	var frame picture.Frame
	canvas := image.NewRGBA(image.Rect(0, 0, s.Width, s.Height))
	for i := range s.Frames {
		s.Render(&frame, i)
		frame.Upright(canvas)
		err = errors.Join(err, writer.Write(canvas))
	}
	if err := errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	got := testbin.Run(t, program, args...)
	if got.Status != 0 {
		t.Fatalf("%s %v: status %d\n%s", program, args, got.Status, got.Stderr)
	}
	return got.Stdout
}

type verdict struct{ Source, Label string }

func parse(t *testing.T, line []byte) (v verdict) {
	t.Helper()
	if err := json.Unmarshal(line, &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestClassifierLabelsScenesItHasNotSeen(t *testing.T) {
	t.Parallel()
	url, model := feedtest.StartServer(t).URL, filepath.Join(t.TempDir(), "model.json")
	run(t, "cmd/ingest", render(t, 1, 4), "--nats", url)
	run(t, "examples/classifier", "train", model, "--nats", url)

	nc := feedtest.Connect(t, url)
	labels, err := nc.SubscribeSync("kinesix.labels.*")
	if err != nil {
		t.Fatal(err)
	}
	for _, shard := range []string{"0/2", "1/2"} {
		feedtest.Start(t, exec.Command(testbin.Path(t, "examples/classifier"), "run", model, "--shard", shard, "--nats", url)).WaitForLog("Labelling")
	}
	run(t, "cmd/ingest", render(t, 2, 4), "--nats", url)

	const windows = 3 * 4 * 2
	right := 0
	for range windows {
		msg, err := labels.NextMsg(feedtest.Deadline)
		if err != nil {
			t.Fatal(err)
		}
		if v := parse(t, msg.Data); strings.HasPrefix(v.Source, v.Label+"-") {
			right++
		}
	}
	t.Logf("%d of %d windows are right", right, windows)
	if right < windows*9/10 {
		t.Fail()
	}
}

// TestClassifierOnKTH holds each person out in turn.
func TestClassifierOnKTH(t *testing.T) {
	t.Parallel()
	clips := testbin.Data(t, "kth")
	url, model := feedtest.StartServer(t).URL, filepath.Join(t.TempDir(), "model.json")
	run(t, "cmd/ingest", clips, "--nats", url)

	var all, taught tally // taught: only the actions that the other people perform too
	for held, others := range map[string]string{"01": "07|15", "07": "01|15", "15": "01|07"} {
		run(t, "examples/classifier", "train", model, "--label", "person(?:"+others+")_([a-z]+)_", "--nats", url)
		known, err := os.ReadFile(model)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(run(t, "examples/classifier", "run", model, "--replay", "--nats", url)) {
			v := parse(t, []byte(line))
			if name := strings.Split(v.Source, "_"); name[0] == "person"+held {
				all.add(v.Label == name[1])
				if strings.Contains(string(known), `"`+name[1]+`"`) {
					taught.add(v.Label == name[1])
				}
			}
		}
	}
	t.Logf("windows right: %d of %d; of actions seen in training, %d of %d", all.right, all.of, taught.right, taught.of)
	if 2*taught.right <= taught.of {
		t.Error("no better than half, with four or more actions to choose from")
	}
}

type tally struct{ right, of int }

func (t *tally) add(right bool) {
	t.of++
	if right {
		t.right++
	}
}

// classifyInPython returns the percentage of windows that the example gets right, and their number.
func classifyInPython(t *testing.T, clips string) (percent, windows int) {
	t.Helper()
	const python = "/usr/bin/python3"
	if exec.Command(python, "-c", "import importlib.util as u; assert u.find_spec('pandas') and u.find_spec('sklearn')").Run() != nil {
		t.Skip("needs python3-pandas and python3-sklearn")
	}
	testbin.Path(t, "cmd/reduce")
	cmd := exec.Command(python, "python/classify.py", clips)
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(testbin.Path(t, "cmd/ingest")))
	got := testbin.Finish(t, cmd)
	t.Logf("%s%s", got.Stdout, got.Stderr)
	if _, err := fmt.Sscanf(got.Stdout, "%d%% of %d", &percent, &windows); err != nil {
		t.Fatal(err)
	}
	return percent, windows
}

func TestPythonExample(t *testing.T) {
	t.Parallel()
	if percent, windows := classifyInPython(t, render(t, 3, 3)); percent < 80 || windows != 18 {
		t.Fail()
	}
}

// TestPythonExampleOnKTH logs the figure in docs/python.md.
func TestPythonExampleOnKTH(t *testing.T) {
	t.Parallel()
	if percent, _ := classifyInPython(t, testbin.Data(t, "kth")); percent <= 50 {
		t.Error("no better than half, with six actions to choose from")
	}
}

func TestClassifierRunsAReleasedModel(t *testing.T) {
	t.Parallel()
	url, released := feedtest.StartServer(t).URL, filepath.Join("..", "testdata", "0.1.0")
	stored, err := os.ReadFile(filepath.Join(released, "channels.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	feedtest.Publish(t, feedtest.Connect(t, url), feedtest.Lines(t, string(stored))...)
	line := run(t, "examples/classifier", "run", filepath.Join(released, "classifier.json"), "--replay", "--nats", url)
	if want := `"label":"left","last_frame":3,"probability":0.998487`; !strings.Contains(line, want) { // what 0.1.0 answers
		t.Errorf("%s is not in %s", want, line)
	}
}
