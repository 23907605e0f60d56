package main

import (
	"encoding/csv"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
	"github.com/kinesix/kinesix/picture"
)

// light is how a scene is filmed: a gain, and noise in grey levels.
type light struct{ gain, noise float64 }

var day, night = light{1, 1}, light{0.3, 4.5}

// room is a still background with a ball on each of the paths.
func room(frames int, paths ...scene.Path) scene.Scene {
	s := scene.Scene{Width: 160, Height: 120, Rate: 30, Frames: frames, Layers: []scene.Layer{{Paint: scene.Mottled(1, scene.Grey(0.45), 0.4)}}}
	for i, path := range paths {
		s.Layers = append(s.Layers, scene.Layer{Paint: scene.Mottled(uint64(2+i), scene.Grey(0.5), 0.7), Path: path, Radius: 0.15 - 0.05*float64(i)})
	}
	return s
}

// film returns ffmpeg's input options for the scene, and the file that they need.
func (l light) film(tb testing.TB, s scene.Scene) (options, input string) {
	var pixels []byte
	random := rand.New(rand.NewPCG(1, 2))
	for n, frame := 0, new(picture.Frame); n < s.Frames; n++ {
		s.Render(frame, n)
		for i := 1; i < len(frame.Pix); i += 3 {
			pixels = append(pixels, byte(min(max(math.Round(l.gain*float64(frame.Pix[i])+l.noise*random.NormFloat64()), 0), 255)))
		}
	}
	return fmt.Sprintf("-f rawvideo -pix_fmt gray -s %dx%d -r %g -i %% -crf 18", s.Width, s.Height, s.Rate),
		cliptest.Write(tb, filepath.Join(tb.TempDir(), "scene.gray"), pixels)
}

func (d desk) record(name string, l light, s scene.Scene) {
	options, input := l.film(d, s)
	d.must(os.Rename(cliptest.Make(d, filepath.Base(name), options+" "+cliptest.H264, input), d.path(name)))
}

// examples returns the blocks of one language on a page of the manual.
func examples(t *testing.T, page, language string) (blocks []string) {
	text := cliptest.Read(t, filepath.Join(testbin.Root(), "docs", page))
	for _, found := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(text, -1) {
		blocks = append(blocks, string(found[1]))
	}
	return blocks
}

func (d desk) shell(script string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", script)
	testbin.Path(d, "cmd/reduce")
	cmd.Dir, cmd.Env = d.dir, append(os.Environ(), "PATH="+filepath.Dir(testbin.Path(d, "cmd/ingest")))
	return cmd
}

func (d desk) run(script string) string {
	d.Helper()
	outcome := testbin.Finish(d, d.shell(script))
	if outcome.Status != 0 {
		d.Fatalf("%s: exit status %d\n%s", script, outcome.Status, outcome.Stderr)
	}
	return outcome.Stdout
}

// columns reads a CSV file by the names in its header.
func (d desk) columns(name string) map[string][]string {
	rows, err := csv.NewReader(strings.NewReader(d.read(name))).ReadAll()
	d.must(err)
	columns := map[string][]string{}
	for _, row := range rows[1:] {
		for i, cell := range row {
			columns[rows[0][i]] = append(columns[rows[0][i]], cell)
		}
	}
	return columns
}

func (d desk) numbers(cells []string) (values []float64) {
	for _, cell := range cells {
		value, err := strconv.ParseFloat(cell, 64)
		d.must(err)
		values = append(values, value)
	}
	return values
}

// paint saves an image that is white between two shares of its width.
func (d desk) paint(name string, from, to float64) {
	mask := image.NewGray(image.Rect(0, 0, 640, 360))
	draw.Draw(mask, image.Rect(int(640*from), 0, int(640*to), 360), image.White, image.Point{}, draw.Src)
	var file strings.Builder
	d.must(png.Encode(&file, mask))
	cliptest.Write(d, d.path(name), []byte(file.String()))
}

func TestTheManualGoesFromARecordingToATimeSeriesForEachRegion(t *testing.T) {
	t.Parallel()
	d := desk{t, t.TempDir()}
	// The left one rises for the first second, and the right one sinks for the next.
	d.record("pair.mp4", day, room(60,
		func(t float64) (x, y float64) { return -0.35, -0.1 + 0.2*min(t, 1) },
		func(t float64) (x, y float64) { return 0.35, 0.1 - 0.2*max(t-1, 0) },
	))
	d.run(examples(t, "regions.md", "sh")[0])
	got := d.columns("pair.csv")
	if len(got["time"]) != 60 || got["region_left_speed"][0] != "" || d.read("check.mp4") == "" {
		t.Fatal(d.read("pair.csv"))
	}
	mean := func(column string, second int) float64 {
		return stat.Mean(d.numbers(got[column][30*second+5:30*second+30]), nil)
	}
	for second, turn := range []struct{ mover, other string }{{"left", "right"}, {"right", "left"}} {
		if moved, rested := mean("region_"+turn.mover+"_speed", second), mean("region_"+turn.other+"_speed", second); moved < 1 || rested > moved/10 {
			t.Errorf("while %s moves it reads %v, and the other %v", turn.mover, moved, rested)
		}
	}
	if up, down := mean("region_left_vy", 0), mean("region_right_vy", 1); up > -1 || down < 1 {
		t.Errorf("rising reads %v, and sinking %v", up, down)
	}
}

func TestEveryShapeFromEveryPlaceGivesTheSameNumbers(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 10, "ball.mp4")
	d.paint("setup/half.png", 0, 0.5)
	d.paint("setup/edge.png", 0.6, 1)
	d.write("setup/image.yaml", "regions: [{name: a, image: half.png}]\nmasks: [{image: edge.png}]")
	d.write("setup/polygon.yaml", "regions: [{name: a, polygon: [{x: 0, y: 0}, [0.5, 0], [0.5, 1], [0, 1]]}]\nmasks: [{polygon: [[0.6, 0], [1, 0], [1, 1], [0.6, 1]]}]")
	want := d.frames("ball.mp4 --region a=0,0,0.5,1 --mask 0.6,0,0.4,1")[9]
	if a := want.Regions[0]; a.Name != "a" || a.VY > -1 {
		t.Fatalf("a rising ball gives %+v", a)
	}
	for _, flags := range []string{
		"--config setup/image.yaml", "--config setup/polygon.yaml", "--cells 2x1 --mask setup/edge.png",
		"--region a=setup/half.png --mask 0.6,0,1,0,1,1,0.6,1",
	} {
		if got := d.frames("ball.mp4 " + flags)[9]; got.Regions[0].Motion != want.Regions[0].Motion || *got.Motion != *want.Motion {
			t.Errorf("%s: %+v and %+v; want %+v and %+v", flags, got.Regions[0], got.Motion, want.Regions[0], want.Motion)
		}
	}
	d.paint("lawn.png", 0, 0.2)
	d.write("manual.yaml", examples(t, "regions.md", "yaml")[0])
	if got := d.frames("ball.mp4 --config manual.yaml --region mine=0,0,1,1")[9].Regions; len(got) != 16 || got[3].Name != "mine" || got[15].Name != "r3c4" {
		t.Errorf("%+v", got)
	}
}

func TestBadRegionsAreRefusedByName(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 2, "ball.mp4")
	for flags, want := range map[string]string{
		"--region door=0,0,0,1":                       `"door" has x 0, y 0, width 0`,
		"--region door=0.5,0,0.6,1":                   `"door" has x 0.5`,
		"--region door=0,0,1,1 --region door=0,0,1,1": `"door" is named twice`,
		"--region door=door.png":                      `"door" has the image door.png: no such file`,
		"--region 0,0,1,1":                            "needs a name",
		"--cells 4":                                   "such as 4x3",
	} {
		if got := d.ingest(2, "ball.mp4 --out - "+flags).Stderr; !strings.Contains(got, want) {
			t.Errorf("%s: %s", flags, got)
		}
	}
}

func TestResumeNoticesARepaintedImage(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 6, "ball.mp4")
	resume := func(to float64) string {
		d.paint("a.png", 0, to)
		d.ingest(0, "ball.mp4 --region a=a.png --out done/ --resume")
		return d.read("done/ball.jsonl") // which holds the run's id
	}
	if first := resume(0.5); resume(0.5) != first || resume(0.6) == first {
		t.Error("a clip must be done again if, and only if, the pixels change")
	}
}

func TestPreviewsShowRegionsAndMasks(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 2, "ball.mp4")
	d.ingest(0, "ball.mp4 --region a=0.1,0.1,0.3,0.8 --mask 0.75,0,0.25,1 --out - --preview p.mp4")
	still, err := png.Decode(strings.NewReader(string(cliptest.Read(t, cliptest.Make(t, "p.png", "-i % -frames:v 1", d.path("p.mp4"))))))
	d.must(err)
	count := func(from, to int, test func(color.RGBA) bool) (n int) {
		for x := from; x < to; x++ {
			if test(color.RGBAModel.Convert(still.At(x, 400)).(color.RGBA)) {
				n++
			}
		}
		return n
	}
	cyan := func(c color.RGBA) bool { return int(c.B)-int(c.R) > 80 }
	dark := func(c color.RGBA) bool { return c.G < 60 }
	if left, inside, right := count(62, 68, cyan), count(70, 250, cyan), count(252, 258, cyan); left == 0 || inside > 0 || right == 0 {
		t.Errorf("the outline has %d pixels on the left, %d inside and %d on the right", left, inside, right)
	}
	if open, masked := count(320, 480, dark), count(480, 640, dark); masked < open+25 {
		t.Errorf("%d pixels are dark beside the mask, and %d under it", open, masked)
	}
}
