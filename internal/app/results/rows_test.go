package results_test

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/results"
)

var eachFrame = results.Rows{Kind: "frames"}

func every(seconds float64) results.Rows {
	return results.Rows{Every: results.Interval(seconds * float64(time.Second))}
}

// moving is a frame of a clip at ten frames a second, in which everything has the same speed.
func moving(number int, speed float32, flags ...feed.Flag) *feed.Message {
	m := unmeasured(number, flags...)
	m.Motion, m.Background = &feed.Motion{Speed: speed, VX: 1, VY: -2, Moving: 0.5}, &feed.Background{VX: 3, VY: 4, Zoom: 0.1, Roll: -5}
	m.Regions = feed.Regions{{Name: "door", Motion: *m.Motion}}
	m.Samples = []feed.Sample{{X: 1, VX: 6, VY: 7, Features: []float32{0, 1}}, {X: 2, Features: []float32{2 * speed, 1}}}
	return m
}

func unmeasured(number int, flags ...feed.Flag) *feed.Message {
	return &feed.Message{
		Schema: 1, Type: feed.TypeFrame, Source: "a", Run: "r", Bank: "b@1", Model: "m@2",
		Frame: number, Time: float64(number) / 10, Width: 64, Height: 48, Flags: flags,
	}
}

// clip puts a start and an end around frames.
func clip(source string, status feed.Status, frames ...*feed.Message) []*feed.Message {
	start := feed.Message{Schema: 1, Type: feed.TypeStart, Source: source, Run: "r", Bank: "b@1", Model: "m@2", Live: frames[0].Live}
	end := start
	end.Type, end.Status, end.Frames = feed.TypeEnd, status, len(frames)
	for _, m := range frames {
		m.Source = source
	}
	return slices.Concat([]*feed.Message{&start}, frames, []*feed.Message{&end})
}

func save(t *testing.T, name string, rows results.Rows, messages ...*feed.Message) string {
	t.Helper()
	path := t.TempDir() + "/" + name
	sink := open(t, path, results.Options{Rows: rows})
	for _, m := range messages {
		must(t, sink.Write(t.Context(), m))
	}
	must(t, sink.Close())
	return path
}

// cells returns each column of a CSV file, with commas between its cells.
func cells(t *testing.T, path string) map[string]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.Join(lines(t, path), "\n"))).ReadAll()
	must(t, err)
	columns := map[string]string{}
	for i, name := range rows[0] {
		var column []string
		for _, row := range rows[1:] {
			column = append(column, row[i])
		}
		columns[name] = strings.Join(column, ",")
	}
	return columns
}

func hasCells(t *testing.T, path string, want map[string]string) {
	t.Helper()
	got := cells(t, path)
	for name, column := range want {
		if have, found := got[name]; !found || have != column {
			t.Errorf("%s is %q, want %q", name, have, column)
		}
	}
}

func TestSourcesOfAnyShapeShareATableAndReadBackWhole(t *testing.T) {
	old, wide := moving(2, 1), moving(2, 2)
	old.Motion, old.Background, old.Regions, old.Samples[0].VX, old.Samples[0].VY = nil, nil, nil, 0, 0
	wide.Samples = []feed.Sample{{Features: ramp(3, 1), Channels: ramp(24, 0.5)}}
	wide.Regions = nil
	for i, name := range []string{"Door", `=1+1, "x"`, "a_speed", "a", "étage 2"} {
		wide.Regions = append(wide.Regions, feed.Region{Name: name, Motion: feed.Motion{Speed: float32(i), VY: 1}})
	}
	want := slices.Concat(clip("old", feed.Complete, old), clip("007", feed.Damaged, moving(2, 3), moving(3, 4, feed.FlagGap)), clip("wide", feed.Interrupted, wide))
	for _, name := range []string{"all.csv", "all.parquet"} {
		path := save(t, name, results.Rows{}, want...)
		got, _, err := read(t, path)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
		if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
			t.Errorf("left behind: %v", left)
		}
	}
	hasCells(t, save(t, "a.csv", results.Rows{}, want[:5]...), map[string]string{"vx": ",,6,0", "motion_speed": ",,3,3", "region_door_vy": ",,-2,-2"})
}

func TestAClipWhoseLastRowIsGoneIsNotComplete(t *testing.T) {
	path := save(t, "a.csv", results.Rows{}, clip("a", feed.Complete, moving(1, 1), moving(2, 1))...)
	got, _, err := read(t, file(t, strings.Join(lines(t, path)[:3], "\n")))
	if err != nil || got[len(got)-1].Status != feed.Interrupted {
		t.Errorf("%+v, %v", got[len(got)-1], err)
	}
}

func TestEveryFrameHasARow(t *testing.T) {
	messages := clip("a", feed.Complete, unmeasured(0, feed.FlagFirst), moving(1, 3), unmeasured(2, feed.FlagCut), moving(4, 5, feed.FlagGap))
	hasCells(t, save(t, "a.csv", eachFrame, messages...), map[string]string{
		"frame": "0,1,2,3,4", "flags": "first,,cut,missing,gap", "status": ",,,,complete",
		"motion_speed": ",3,,,5", "background_roll": ",-5,,,-5", "region_door_speed": ",3,,,5", "feature_1": ",3,,,5",
	})
	for _, name := range []string{"a.csv", "a.parquet"} {
		got, _, err := read(t, save(t, name, eachFrame, messages...))
		if diff := cmp.Diff(messages, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(feed.Message{}, "Samples")); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
	sampled, _, err := read(t, save(t, "samples.csv", results.Rows{}, messages...))
	must(t, err)
	hasCells(t, save(t, "a.csv", eachFrame, sampled...), map[string]string{"frame": "0,1,2,3,4", "motion_speed": ",3,,,5"})
}

func TestBins(t *testing.T) {
	held := []*feed.Message{moving(1, 8)}
	for i := 2; i < 40; i++ {
		held = append(held, moving(i, 0, feed.FlagRepeat))
	}
	for name, c := range map[string]struct {
		every  float64
		frames []*feed.Message
		want   map[string]string
	}{
		"a cut is left out of the mean": {0.2, []*feed.Message{moving(1, 2), moving(2, 4), unmeasured(3, feed.FlagCut), moving(4, 6), moving(5, 8)},
			map[string]string{"bin": "0,1,2", "time": "0,0.2,0.4", "motion_speed": "3,6,8", "feature_1": "3,6,8", "measured": "1,0.5,0.5", "flags": "first,cut,", "frames": "2,2,2"}},
		"a frame is shared between bins": {0.15, []*feed.Message{moving(1, 3), moving(2, 6), moving(3, 9)},
			map[string]string{"region_door_speed": "4,8,", "status": ",,complete"}},
		"a short gap is measured across": {0.4, []*feed.Message{moving(1, 4), moving(4, 8, feed.FlagGap)},
			map[string]string{"motion_speed": "7,"}},
		"a long gap has empty rows": {1, []*feed.Message{moving(1, 2), unmeasured(35, feed.FlagReconnect), moving(36, 4)},
			map[string]string{"motion_speed": "2,,,4", "frames": "2,0,0,2", "measured": "0.1,0,0,0.1"}},
		"lost frames are not made up for": {1, []*feed.Message{moving(1, 2), moving(25, 4)},
			map[string]string{"motion_speed": "2,,4"}},
		"doubled frames keep their speed": {0.3, []*feed.Message{moving(1, 0, feed.FlagRepeat), moving(2, 5), moving(3, 0, feed.FlagRepeat), moving(4, 5), moving(5, 0, feed.FlagRepeat), moving(6, 5)},
			map[string]string{"motion_speed": "5,5,"}},
		"a held picture is still": {1, append(held, moving(40, 0.5), moving(41, 6)),
			map[string]string{"motion_speed": "0.8,0,0,0,6"}},
	} {
		t.Run(name, func(t *testing.T) {
			frames := append([]*feed.Message{unmeasured(0, feed.FlagFirst)}, c.frames...)
			hasCells(t, save(t, "a.csv", every(c.every), clip("a", feed.Complete, frames...)...), c.want)
		})
	}
}

func TestCamerasBinsFollowTheClock(t *testing.T) {
	var frames []*feed.Message
	for i := range 22 {
		m := moving(i, 2)
		m.Live, m.Wall = true, time.Date(2027, 1, 2, 10, 0, 0, 500e6, time.UTC).Add(time.Duration(i)*100*time.Millisecond)
		frames = append(frames, m)
	}
	frames[20].Wall = frames[0].Wall // the clock is put back
	hasCells(t, save(t, "a.csv", every(1), clip("a", feed.Interrupted, frames...)...), map[string]string{
		"wall": "2027-01-02T10:00:00.000000Z,2027-01-02T10:00:01.000000Z,2027-01-02T10:00:02.000000Z",
		"time": "0,1,2", "motion_speed": "2,2,2", "frames": "5,10,7",
	})
}

func TestBinsAreRegularAndKeepTheDistanceMoved(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		length := float64(rapid.IntRange(10, 900).Draw(r, "milliseconds")) / 1000
		frames, distance := []*feed.Message{unmeasured(0, feed.FlagFirst)}, 0.0
		for _, speed := range rapid.SliceOfN(rapid.IntRange(-5, 50), 1, 40).Draw(r, "speeds") {
			m := unmeasured(len(frames), feed.FlagCut)
			if speed >= 0 {
				m, distance = moving(len(frames), float32(speed)), distance+float64(speed)/10
			}
			frames = append(frames, m)
		}
		got := cells(t, save(t, "a.csv", every(length), clip("a", feed.Complete, frames...)...))
		number := func(column string, row int) float64 {
			v, _ := strconv.ParseFloat(strings.Split(got[column], ",")[row], 64) // an empty cell counts as 0
			return v
		}
		var counted float64
		for row := range strings.Count(got["bin"], ",") + 1 {
			if !(math.Abs(number("time", row)-float64(row)*length) < 1e-6) {
				r.Fatalf("the times are %s", got["time"])
			}
			distance -= number("motion_speed", row) * number("measured", row) * length
			counted += number("frames", row)
		}
		if !(math.Abs(distance) < 1e-3) || int(counted) != len(frames) {
			r.Fatalf("%g pixels are unaccounted for, and %g of %d frames are counted", distance, counted, len(frames))
		}
	})
}

func TestAWildTimeIsRefused(t *testing.T) {
	late := moving(2, 1)
	late.Time = 1e8
	sink := open(t, filepath.Join(t.TempDir(), "a.csv"), results.Options{Rows: every(1)})
	defer sink.Discard()
	must(t, sink.Write(t.Context(), moving(1, 1)))
	if err := sink.Write(t.Context(), late); err == nil || !strings.Contains(err.Error(), "jumps") {
		t.Errorf("error = %v", err)
	}
}

func TestASourceWithoutSamplesGetsTheFoldersColumns(t *testing.T) {
	folder := save(t, "out/", eachFrame, slices.Concat(clip("a", feed.Complete, unmeasured(0)), clip("b", feed.Complete, moving(1, 1)))...)
	if a, b := lines(t, folder+"a.csv")[0], lines(t, folder+"b.csv")[0]; a != b {
		t.Errorf("the headers differ:\n%s\n%s", a, b)
	}
}
