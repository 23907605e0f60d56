package video

import (
	stdcmp "cmp"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/video/internal/libav"
)

// milliseconds times stamps in milliseconds, at a nominal 25 frames a second.
func milliseconds(stamps []int64) (times []float64) {
	c, stamps := newClock(0.001, 25, true), slices.Clone(stamps)
	for i := range stamps {
		times = append(times, 1000*c.next(stamps[i:min(i+clockLookahead(1, 1), len(stamps))]))
	}
	return times
}

func TestClock(t *testing.T) {
	const none = libav.NoTimestamp
	for name, stamps := range map[string][]int64{
		"late start":   {900, 940, 980, 1020, 1060, 1100},
		"missing":      {none, none, none, none, none, none},
		"some missing": {none, 40, none, none, 160, none},
		"disordered":   {0, 120, 40, 80, 200, 160},
		"doubled":      {0, 0, 80, 80, 160, 160},
		"nudged":       {0, 1, 80, 81, 160, 200},
		"all equal":    {7, 7, 7, 7, 7, 7},
		"one far on":   {0, 40, 5000, 120, 160, 200},
		"one far back": {500, 540, 0, 620, 660, 700},
		"restarted":    {0, 40, 80, 0, 40, 80},
		"seam":         {0, 40, 80, 60000, 60040, 60080},
	} {
		if diff := cmp.Diff([]float64{0, 40, 80, 120, 160, 200}, milliseconds(stamps), cmpopts.EquateApprox(0, 1e-6)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestClockRisesFromZeroWhateverTheStamps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := milliseconds(rapid.SliceOfN(rapid.OneOf(rapid.Int64(), rapid.Int64Range(0, 400)), 1, 40).Draw(t, "stamps"))
		for i, now := range times {
			if i == 0 && now != 0 || i > 0 && !(now > times[i-1]) || math.IsInf(now, 0) {
				t.Fatal(times)
			}
		}
	})
}

func TestClockKeepsARateThatVaries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Steps that differ by only a tick could be rounding, which may move a time by that much.
		spacing := rapid.Int64Range(1, 3).Draw(t, "spacing")
		stamps, want := []int64{77}, []float64{0}
		for i, step := range rapid.SliceOf(rapid.Int64Range(3, 3333)).Draw(t, "steps") {
			stamps, want = append(stamps, stamps[i]+spacing*step), append(want, want[i]+float64(spacing*step))
		}
		tolerance := 1e-6
		if spacing == 1 {
			tolerance = 1
		}
		if diff := cmp.Diff(want, milliseconds(stamps), cmpopts.EquateApprox(0, tolerance)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestRoundingIsNoChangeOfSpeed(t *testing.T) {
	skipIfShort(t)
	at := func(rate string) string {
		return "-f lavfi -i testsrc2=s=32x32:r=" + rate + " -frames:v 150 " + cliptest.H264 + " "
	}
	matroska := cliptest.Make(t, "a.mkv", at("400"))
	for name, c := range map[string]struct {
		options      string
		rate, within float64
	}{
		"400.mkv": {at("400"), 400, 1e-6}, "240.mkv": {at("240"), 240, 1e-6}, "700.mkv": {at("700"), 700, 1e-3},
		"2500.mkv": {at("2500"), 2500, 1e-6}, "ntsc.mkv": {at("30000/1001"), 30000.0 / 1001, 1e-6}, "400.flv": {at("400"), 400, 1e-6},
		"copied.mp4": {"-i % -c copy", 400, 0.05}, "copied.ts": {"-i % -c copy", 400, 0.05},
		"600ths.mov": {at("240") + "-video_track_timescale 600", 240, 0.05},
		"30.gif":     {"-f lavfi -i testsrc2=s=32x32:r=30:d=5", 30, 0.05},
	} {
		frames := read(t, cliptest.Make(t, name, c.options, matroska)).frames
		for i := 1; i < 150; i++ {
			if step := frames[i].Time - frames[i-1].Time; math.Abs(step*c.rate-1) > c.within {
				t.Errorf("%s: frame %d comes after %.3f of a step", name, i, step*c.rate)
				break
			}
		}
	}

	// Frames that are missing stay missing.
	for name, rate := range map[string]string{"a.mkv": "400", "b.mkv": "1000", "c.avi": "30", "d.mp4": "30"} {
		frames := read(t, cliptest.Make(t, name, at(rate)+"-bf 0 -vf select='mod(n,4)-3' -fps_mode vfr")).frames
		for i, frame := range frames {
			if want := float64(i + i/3); math.Abs(frame.Time/frames[1].Time-want) > 0.01 {
				t.Errorf("%s: frame %d is at step %.2f, not %v", name, i, frame.Time/frames[1].Time, want)
				break
			}
		}
	}
}

func TestAnAssumedRateIsSaid(t *testing.T) {
	for name, c := range map[string]struct {
		options string
		want    float64
	}{
		"a.mjpeg": {pattern, 25}, "a.h264": {h264, 0}, "a.mkv": {h264, 0}, "a.m4v": {pattern + "-f m4v", 0}, "a.y4m": {pattern, 0},
		"untimed.hevc": {pattern + "-c:v libx265 -x265-params log-level=none:vui-timing-info=0", 25},
		"pictures.bin": {pattern + "-f image2pipe -c:v png", 25}, "a.m2v": {pattern, 0}, "a.m1v": {pattern, 0},
		"a.gif": {pattern, 0}, "a.apng": {pattern, 0}, "web.bin": {pattern + "-f mpjpeg", 25},
	} {
		var got float64
		r, err := Open(t.Context(), cliptest.Make(t, name, c.options+" -frames:v 4"), OnAssumedRate(func(rate float64) { got += rate }))
		if clip := readAll(t, r, err); got != c.want || math.Abs(clip.end()*stdcmp.Or(got, 30)-3) > 0.1 {
			t.Errorf("%s: assumed %v, not %v; it ends at %v s", name, got, c.want, clip.end())
		}
	}
}
