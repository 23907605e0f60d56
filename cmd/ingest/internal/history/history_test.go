package history

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kinesix/kinesix/feed"
)

// film adds frames of 200x100 pixels, each after a step of time. In a synctest bubble, the
// clock starts at a whole second.
func film(l *Log, frames int, step time.Duration, motion *feed.Motion, background feed.Background) {
	for range frames {
		media := time.Since(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC))
		l.Add(&feed.Message{
			Frame: int(media / max(step, 1)), Time: media.Seconds(),
			Type: feed.TypeFrame, Run: "now", Wall: time.Now(), Width: 200, Height: 100, Motion: motion, Background: &background,
			Samples: []feed.Sample{{Features: []float32{1, 2, 3, 4, 5, 6, 7}}},
		})
		time.Sleep(step)
	}
}

func TestSecondsSayWhatMovedAndLeaveOutWhatWasNotMeasured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Log
		start, step := time.Now().Unix(), 100*time.Millisecond
		film(&l, 10, step, &feed.Motion{}, feed.Background{})
		film(&l, 10, step, nil, feed.Background{}) // such as damaged frames
		time.Sleep(time.Second)
		film(&l, 5, step, &feed.Motion{Moving: 0.2, VX: 10, Speed: 10}, feed.Background{})
		film(&l, 5, step, &feed.Motion{}, feed.Background{})
		film(&l, 10, step, &feed.Motion{Moving: 0.5, Speed: 20}, feed.Background{})                 // opposite ways
		film(&l, 10, step, &feed.Motion{Moving: 0.1, VY: -40, Speed: 42}, feed.Background{VY: -50}) // against a pan
		film(&l, 5, step, &feed.Motion{VX: 30, Speed: 30}, feed.Background{VX: 30})                 // shaking
		film(&l, 5, step, &feed.Motion{VX: -30, Speed: 30}, feed.Background{VX: -30})
		want := []Second{
			{Time: start},
			{Time: start + 3, Moving: 0.1, VX: 0.05, Speed: 0.05},
			{Time: start + 4, Moving: 0.5, Speed: 0.2},
			{Time: start + 5, Moving: 0.1, VY: 0.1, Speed: 0.1, PanY: -0.5},
			{Time: start + 6},
		}
		for span, want := range map[time.Duration][]Second{Span: want, 2 * time.Second: want[3:]} {
			if diff := cmp.Diff(want, l.Recent(span).Seconds, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
				t.Errorf("the last %v: %s", span, diff)
			}
		}
	})
}

func TestBlipsLookQuietAndMotionShowsFromItsFirstFrame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Log
		const step = 100 * time.Millisecond
		for _, moving := range []int{1, 1, 1, 10} { // the frames at the end of each second
			film(&l, 10-moving, step, &feed.Motion{}, feed.Background{})
			film(&l, moving, step, &feed.Motion{Moving: 0.01, VX: 1, Speed: 1}, feed.Background{})
		}
		var got []bool
		for _, second := range l.Recent(Span).Seconds {
			got = append(got, second != Second{Time: second.Time})
		}
		if !slices.Equal(got, []bool{false, false, true, true}) {
			t.Errorf("the seconds with motion are %v", got)
		}
	})
}

func TestJitterAtOneFrameASecondLeavesNoGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Log
		time.Sleep(950 * time.Millisecond)
		for range 10 {
			film(&l, 1, 1100*time.Millisecond, &feed.Motion{}, feed.Background{})
			film(&l, 1, 900*time.Millisecond, &feed.Motion{}, feed.Background{})
		}
		if seconds := l.Recent(Span).Seconds; len(seconds) != 21 {
			t.Errorf("21 seconds gave %v", seconds)
		}
	})
}

func TestMemoryIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Log
		film(&l, 4*3600, time.Second, &feed.Motion{}, feed.Background{})
		film(&l, 5000, 4*time.Millisecond, &feed.Motion{}, feed.Background{})
		if kept := len(l.Recent(Span).Seconds); kept != 3600 || cap(l.seconds) > 2*3600 || cap(l.features) > 2*featureFrames {
			t.Errorf("%d seconds are kept in room for %d, and there is room for %d features", kept, cap(l.seconds), cap(l.features))
		}
		features := l.Features()
		if span := features[len(features)-1].Time - features[0].Time; span < 9.9 || !slices.Equal(features[0].Means, []float32{1, 2, 3, 4, 5, 6}) {
			t.Errorf("the features span %v s, from %v", span, features[0])
		}
	})
}

func TestAClockThatIsSetBackKeepsSecondsInOrder(t *testing.T) {
	var l Log
	for _, at := range []int64{10, 11, 12, 13, 11, 12} {
		l.Add(&feed.Message{Type: feed.TypeFrame, Wall: time.Unix(at, 0), Motion: &feed.Motion{}})
	}
	if diff := cmp.Diff([]Second{{Time: 10}, {Time: 11}, {Time: 12}}, l.secondsFrom(0)); diff != "" {
		t.Error(diff)
	}
}

func TestALabelIsShownOnlyWhileItIsCurrent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Log
		film(&l, 1, 0, nil, feed.Background{})
		for _, step := range []struct {
			label Label
			wait  time.Duration
			want  string
		}{
			{Label{Label: "walking"}, 9 * time.Second, "walking"},
			{Label{Label: "replayed", Run: "earlier"}, 0, "walking"},
			{Label{Label: "running", Run: "now"}, 11 * time.Second, ""},
			{Label{Label: "busy", End: 60}, time.Minute, "busy"},
			{Label{Label: "late", Wall: time.Now()}, 0, ""},
		} {
			l.SetLabel(step.label)
			time.Sleep(step.wait)
			if got := l.Recent(0).Label.Label; got != step.want {
				t.Errorf("%v after %q, the label is %q", step.wait, step.label.Label, got)
			}
		}
	})
}
