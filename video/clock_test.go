package video

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/libav"
)

// milliseconds times stamps in milliseconds, at a nominal 25 frames a second.
func milliseconds(stamps []int64) (times []float64) {
	c, stamps := newClock(0.001, 25, true), slices.Clone(stamps)
	for i := range stamps {
		times = append(times, 1000*c.next(stamps[i:min(i+window, len(stamps))]))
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

func TestClockKeepsGoodStamps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stamps, want := []int64{77}, []float64{0}
		for i, step := range rapid.SliceOf(rapid.Int64Range(3, 9999)).Draw(t, "steps") {
			stamps, want = append(stamps, stamps[i]+step), append(want, want[i]+float64(step))
		}
		if diff := cmp.Diff(want, milliseconds(stamps), cmpopts.EquateApprox(0, 1e-6)); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestLiveClock(t *testing.T) {
	const interval = 0.1
	jitter := rand.New(rand.NewPCG(1, 1))
	onTime := func(n int) float64 { return float64(n)*interval + 0.06*jitter.Float64() }
	stamped := func(n int) float64 { return float64(n) * interval }
	for name, c := range map[string]struct {
		arrival, stamp func(n int) float64
		behind         bool
		lag            float64
	}{
		"jitter":           {arrival: onTime, stamp: stamped},
		"no stamps":        {arrival: onTime},
		"stamps all zero":  {arrival: onTime, stamp: func(int) float64 { return 0 }},
		"clock set on":     {arrival: onTime, stamp: func(n int) float64 { return stamped(n) + float64(n/70)*3600 }},
		"clock set back":   {arrival: onTime, stamp: func(n int) float64 { return stamped(n % 70) }},
		"slow camera":      {arrival: func(n int) float64 { return 2 * stamped(n) }, stamp: stamped},
		"slow reader":      {arrival: func(n int) float64 { return stamped(n) + stamped(max(0, n-50)) }, stamp: stamped, behind: true, lag: 5},
		"slow JPEG reader": {arrival: func(n int) float64 { return stamped(n) + stamped(max(0, n-50)) }, behind: true, lag: 5},
	} {
		clock, last := liveClock{unstamped: c.stamp == nil}, 0.0
		for n := range 101 {
			frame, stamp := picture.Frame{Wall: time.UnixMicro(int64(1e6 * (1 + c.arrival(n))))}, 0.0
			if c.stamp != nil {
				stamp = c.stamp(n)
			}
			clock.tick(&frame, stamp, !c.behind || n <= 50)
			if step := frame.Time - last; n > 20 && math.Abs(step-interval) > 0.2*interval || frame.Dropped > 0 {
				t.Fatalf("%s: frame %d comes after %v s and %d dropped", name, n, step, frame.Dropped)
			}
			last = frame.Time
		}
		if math.Abs(clock.lag-c.lag) > 0.1 {
			t.Errorf("%s: the lag is %v, not %v", name, clock.lag, c.lag)
		}
	}
}

func TestLiveClockCountsFramesThatTheCameraLeftOut(t *testing.T) {
	var clock liveClock
	var frame picture.Frame
	for n := range 36 {
		if n < 30 || n == 35 {
			frame = picture.Frame{Wall: time.UnixMilli(int64(40 * n))}
			clock.tick(&frame, 0.04*float64(n), true)
		}
	}
	if frame.Dropped != 5 || math.Abs(frame.Time-1.4) > 1e-9 {
		t.Errorf("the frame at %v follows %d dropped", frame.Time, frame.Dropped)
	}
}
