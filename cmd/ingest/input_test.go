package main

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/file/npy"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/picture"
)

const discFrames = 24

// disc gives the brightness, from 0 to 1, of each pixel of each frame of a textured disc that goes right.
func disc() (values []float64) {
	s := scene.Scene{Width: 160, Height: 120, Rate: 30, Frames: discFrames, Layers: []scene.Layer{
		{Paint: scene.Mottled(1, scene.Grey(0.45), 0.5)},
		{Paint: scene.Mottled(2, scene.Grey(0.5), 0.6), Path: scene.Drift(-0.2, 0, 0.25, 0), Radius: 0.2},
	}}
	for n, frame := 0, new(picture.Frame); n < s.Frames; n++ {
		s.Render(frame, n)
		for pixel := range slices.Chunk(frame.Pix, 3) {
			values = append(values, float64(pixel[1])/255)
		}
	}
	return values
}

func (d desk) frames(args string) []*feed.Message {
	d.Helper()
	return slices.DeleteFunc(feedtest.Lines(d.T, d.ingest(0, args+" --out -").Stdout), func(m *feed.Message) bool { return m.Type != feed.TypeFrame })
}

// rightward is the median of a frame's samples, or NaN if it has none.
func rightward(m *feed.Message) float64 {
	speeds := []float64{math.NaN()}
	for _, s := range m.Samples {
		speeds = append(speeds, float64(s.Features[2]-s.Features[3]))
	}
	slices.Sort(speeds)
	return speeds[len(speeds)/2]
}

func TestMotionReadsTheSameHoweverItIsStored(t *testing.T) {
	t.Parallel()
	d, values := desk{t, t.TempDir()}, disc()
	raw := func(name string, number func(float64) any) string {
		var data []byte
		for _, value := range values {
			data, _ = binary.Append(data, binary.LittleEndian, number(value))
		}
		return cliptest.Write(t, d.path(name), data)
	}
	array := func(name string, number func(frame int, value float64) float64) string {
		w, err := npy.Create(d.path(name), nil, 120, 160)
		d.must(err)
		for i, value := range values {
			d.must(w.Write([]float32{float32(number(i/(120*160), value))}))
		}
		d.must(w.Commit())
		return name
	}
	encode := func(name, input, options, source string) string {
		return cliptest.Make(t, name, "-f rawvideo -s 160x120 "+input+" -i % "+options, source)
	}
	grey := raw("grey", func(v float64) any { return uint8(255*v + 0.5) })
	want := d.frames(encode("a.mkv", "-pix_fmt gray -r 30", "-c:v ffv1", grey))

	for name, c := range map[string]struct {
		args          string
		scale, within float64
	}{
		"ten bits in sixteen": {encode("a.mkv", "-pix_fmt gray16le -r 30", "-c:v ffv1", raw("ten", func(v float64) any { return uint16(1023 * v) })), 1, 0.1},
		"thermal counts":      {encode("a.mkv", "-pix_fmt gray16le -r 30", "-c:v ffv1", raw("counts", func(v float64) any { return uint16(29000 + 200*v) })), 1, 0.1},
		"kelvins":             {array("kelvins.npy", func(_ int, v float64) float64 { return 293 + v }), 1, 0.1},
		"dark first frame":    {array("dark.npy", func(n int, v float64) float64 { return v * (1 + 999*float64(min(n, 1))) }), 1, 0.1},
		"fade in":             {array("fade.npy", func(n int, v float64) float64 { return 100 + v*float64(n) }), 1, 0.15},
		"400 a second":        {encode("a.mkv", "-pix_fmt gray -r 400", "-c:v ffv1", grey), 400.0 / 30, 0.1},
		"a rate given":        {encode("a.mjpeg", "-pix_fmt gray", "-q:v 2", grey) + " --fps 90", 3, 0.1},
		"a rate put right":    {encode("a.mp4", "-pix_fmt gray -r 30", "-qp 0", grey) + " --fps 240", 8, 0.1},
		"dark, full range": {encode("a.webm", "-pix_fmt gray -r 30", "-vf scale=in_range=pc:out_range=pc -pix_fmt yuv420p -color_range pc -lossless 1",
			raw("dim", func(v float64) any { return uint8(15*v + 0.5) })), 1, 0.15},
	} {
		got := d.frames(c.args)
		for n := 4; n < discFrames; n++ {
			if ratio := rightward(got[n]) / rightward(want[n]) / c.scale; !(math.Abs(ratio-1) <= c.within) {
				t.Errorf("%s: frame %d reads %.2f of its speed, with flags %v", name, n, ratio, got[n].Flags)
				break
			}
		}
	}
}

func TestAnAssumedRateIsSaidOnceUnlessOneIsGiven(t *testing.T) {
	t.Parallel()
	d := desk{t, t.TempDir()}
	path := cliptest.Make(t, "a.mjpeg", "-f lavfi -i testsrc2=s=64x48:d=0.2")
	pictures := filepath.Dir(cliptest.Make(t, "%d.png", "-f lavfi -i testsrc2=s=64x48:d=0.2"))
	for input, rate := range map[string]string{path: "25", "--sequence " + pictures: "30"} {
		for flags, want := range map[string]int{"": 1, "--fps 90": 0} {
			if stderr := d.ingest(0, input+" --out - "+flags).Stderr; strings.Count(stderr, rate+" frames a second are assumed") != want {
				t.Errorf("%s with %q: %s", input, flags, stderr)
			}
		}
	}
}

func TestStartGivesTheNumbersAndTimesOfAFullRun(t *testing.T) {
	t.Parallel()
	d := desk{t, t.TempDir()}
	path := cliptest.Make(t, "a.mkv", "-f lavfi -i testsrc2=s=96x64:r=30000/1001:d=5 "+cliptest.H264)
	places := func(frames []*feed.Message) (places []string) {
		for _, m := range frames {
			if m.Time >= 4 {
				places = append(places, fmt.Sprint(m.Frame, m.Time, m.Flags, len(m.Samples)))
			}
		}
		return places
	}
	for _, flags := range []string{"", " --fps 20", " --max-fps 4"} {
		part := d.frames(path + flags + " --start 4")
		if got, want := places(part), places(d.frames(path+flags)); !slices.Equal(got, want) || len(got) != len(part) || len(got) < 4 {
			t.Errorf("with %q:\n%q\nand in a full run\n%q", flags, got, want)
		}
	}
	if stderr := d.ingest(1, path+" --start 9 --out -").Stderr; !strings.Contains(stderr, "the last frame is at 4.97 s") {
		t.Error(stderr)
	}
}

func TestAPictureThatIsTooLargeFailsAlone(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 5, "good.mp4")
	gif := cliptest.Read(t, cliptest.Make(t, "a.gif", "-f lavfi -i testsrc2=s=8x8:d=0.1"))
	d.write("huge.gif", string(gif[:6])+"\x80\x3e\x80\x3e"+string(gif[10:]))
	if outcome := d.ingest(1, ". --out -"); !strings.Contains(outcome.Stderr, "16000x16000") || !strings.Contains(outcome.Stdout, `"status":"complete"`) {
		t.Error(outcome.Stderr)
	}
}

func TestOnlyTheChosenMapsAreWritten(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 3, "a.mp4")
	d.ingest(0, "a.mp4 --out - --maps all/")
	for _, kind := range []string{"saliency", "features"} {
		d.ingest(0, fmt.Sprintf("a.mp4 --out - --maps %s/ --map-kinds %[1]s", kind))
		name := "a." + kind + ".npy"
		if files := (desk{t, d.path(kind)}).files(); !slices.Equal(files, []string{name}) || d.read(kind+"/"+name) != d.read("all/"+name) {
			t.Errorf("%s gives %q, or other values", kind, files)
		}
	}
	d.ingest(2, "a.mp4 --out - --maps all/ --map-kinds flow")
}

func TestAnInterruptedRunKeepsEarlierVisuals(t *testing.T) {
	t.Parallel()
	d := desk{t, t.TempDir()}
	earlier := []string{"seen.mp4", "stdin.saliency.npy"}
	for _, name := range earlier {
		d.write(name, "complete")
	}
	cmd := d.command("ingest", "- --out - --preview seen.mp4 --maps ./ --map-kinds saliency")
	input, err := cmd.StdinPipe()
	d.must(err)
	output, err := cmd.StdoutPipe()
	d.must(err)
	d.must(cmd.Start())
	// The input stays open, so that only the signal can end the run.
	go fmt.Fprint(input, "YUV4MPEG2 W64 H64 F30:1 Cmono\n"+strings.Repeat("FRAME\n"+strings.Repeat("x", 64*64), 600))
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.Contains(lines.Text(), `"frame":3,`) {
			d.must(cmd.Process.Signal(os.Interrupt))
		}
	}
	_ = cmd.Wait() // an interrupted run has status 1
	want := []string{"seen.mp4", "seen.partial.mp4", "stdin.saliency.npy", "stdin.saliency.partial.npy"}
	if !slices.Equal(d.files(), want) || d.read(earlier[0])+d.read(earlier[1]) != "completecomplete" {
		t.Errorf("the files are %q", d.files())
	}
}
