package video

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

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
