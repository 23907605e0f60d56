package events_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/events"
	"github.com/kinesix/kinesix/feed"
)

// frames makes a frame of each letter: . is still, m has faint motion, M has clear motion,
// r repeats a faint frame, ! is flagged and so has no motion, and _ is absent.
func frames(rate float64, pattern string) (messages []*feed.Message) {
	for i, letter := range "!" + pattern {
		m := &feed.Message{Type: feed.TypeFrame, Source: "door", Run: "r1", Frame: i, Time: float64(i) / rate}
		share := map[rune]float32{'m': 0.004, 'r': 0.004, 'M': 0.1}[letter]
		m.Motion = &feed.Motion{Speed: 50 * share, VX: 40 * share, VY: -30 * share, Moving: share}
		switch letter {
		case '_':
			continue
		case '!':
			m.Motion, m.Flags = nil, []feed.Flag{feed.FlagReconnect}
		case 'r':
			m.Flags = []feed.Flag{feed.FlagRepeat}
		}
		messages = append(messages, m)
	}
	return append(messages, &feed.Message{Type: feed.TypeEnd, Source: "door", Run: "r1"})
}

type failer interface{ Fatal(...any) }

// detect returns the starts and ends, and the time of the frame that gave each.
func detect(t failer, options events.Options, messages []*feed.Message) (found []events.Event, when []float64) {
	detector, err := events.NewDetector(options)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range messages {
		more, err := detector.Add(m)
		if err != nil {
			t.Fatal(err)
		}
		found, when = append(found, more...), append(when, slices.Repeat([]float64{m.Time}, len(more))...)
	}
	return found, when
}

func spans(found []events.Event) string {
	var text []string
	for _, e := range found {
		if e.Type == events.Ended {
			text = append(text, fmt.Sprintf("%s%.4g-%.4g", e.Region, e.Start, e.End))
		}
	}
	return strings.Join(text, " ")
}

func TestWhatCountsAsAnEvent(t *testing.T) {
	n := strings.Repeat
	for name, test := range map[string]struct {
		rate          float64
		pattern, want string
		change        func(*events.Options)
	}{
		"blips":                          {30, n("MM.......", 20), "", nil},
		"a blip does not lengthen one":   {30, n("m", 30) + n(".", 20) + "MM" + n(".", 40), "0-1", nil},
		"a burst among many blips":       {10, n("m.........", 30) + "mmmmmmm...", "", nil},
		"faint motion among them":        {10, n("m.........", 30) + n("m", 12) + ".mm", "30-31.5", nil},
		"clear motion among them":        {10, n("m.........", 30) + "MMM...", "30-30.3", nil},
		"blips long ago":                 {10, n("m.........", 30) + n(".", 8700) + "mmm...", "900-900.3", nil},
		"a blip that is repeated":        {10, "..mrrr....", "", nil},
		"a mover seen most frames":       {30, n("mm.", 20), "0-1.967", nil},
		"a short pause":                  {10, "mmmmm.........mmmmm", "0-1.9", nil},
		"a pause as long as the gap":     {10, "mmmmm..........mmmmm", "0-0.5 1.5-2", nil},
		"a longer gap":                   {10, "mmmmm..........mmmmm", "0-2", func(o *events.Options) { o.Gap = 2 * time.Second }},
		"no gap":                         {10, "mmmmm.mmmmm", "0-0.5 0.6-1.1", func(o *events.Options) { o.Gap = 0 }},
		"too short":                      {10, "mmmmm" + n(".", 15) + "mmmm....mmmm", "2-3.2", func(o *events.Options) { o.Shortest = time.Second }},
		"a glimpse":                      {30, "...MM...", "0.1-0.1667", func(o *events.Options) { o.Shortest = 0 }},
		"less sensitive":                 {10, "mmmmmMMMmmmmm", "0.5-0.8", func(o *events.Options) { o.Sensitivity = 0.1 }},
		"a quick reconnection":           {10, "mmmmm___!mmmmm", "0-1.4", nil},
		"a slow reconnection":            {10, "mmmmm" + n("_", 24) + "!mmmmm", "0-0.5 3-3.5", nil},
		"reconnecting when still":        {10, "....___!....!!!....", "", nil},
		"absent frames":                  {10, "mmmmm" + n("_", 25) + "mmmmm", "0-0.5 3-3.5", nil},
		"a blip after absent frames":     {30, "..." + n("_", 25) + "M...", "", nil},
		"a lamp at five frames a second": {5, "..M...mm...MM..", "2.2-2.6", nil},
		"a frame a second":               {1, "..M...m..mmm.", "2-3 9-12", nil},
		"more sensitive":                 {1, "..m...", "2-3", func(o *events.Options) { o.Sensitivity = 20 }},
		"a time-lapse":                   {0.1, ".MMM.M", "10-40 50-60", nil},
		"240 frames a second":            {240, n("M", 20) + n(".", 220) + n("m", 120), "1-1.5", nil},
	} {
		options := events.Defaults()
		if test.change != nil {
			test.change(&options)
		}
		if found, _ := detect(t, options, frames(test.rate, test.pattern)); spans(found) != test.want {
			t.Errorf("%s: %q; want %q", name, spans(found), test.want)
		}
	}
}

func TestStartsAndEndsAreKnownInTime(t *testing.T) {
	for _, rate := range []float64{5, 10, 15, 30, 240} {
		second := func(letter string) string { return strings.Repeat(letter, int(rate)) }
		found, when := detect(t, events.Defaults(), frames(rate, second(".")+second("M")+second("...")))
		if spans(found) != "1-2" || when[0] > 1.41 || math.Abs(when[1]-3) > 1e-9 {
			t.Errorf("at %v frames a second: %s, known at %v", rate, spans(found), when)
		}
	}
}

func TestAnEventDescribesWhatMovedAgainstTheBackground(t *testing.T) {
	messages := frames(10, "..mmMMmm..")
	noon := time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
	for _, m := range messages {
		if m.Wall = noon.Add(time.Duration(m.Frame) * 100 * time.Millisecond); m.Motion != nil {
			m.Background = &feed.Background{VX: 7}
			m.Motion.VX += 7
			m.Regions = feed.Regions{{Name: "still"}, {Name: "gate", Motion: *m.Motion}}
		}
	}
	found, _ := detect(t, events.Defaults(), messages)
	if spans(found) != "0.2-0.8 gate0.2-0.8" {
		t.Fatal(spans(found))
	}
	e := found[3]
	if e.Peak != 0.1 || math.Hypot(float64(e.VX-40), float64(e.VY+30)) > 1e-3 || e.Frame != 3 ||
		e.Wall.Sub(noon).Round(time.Millisecond) != 200*time.Millisecond || e.WallEnd().Sub(noon).Round(time.Millisecond) != 800*time.Millisecond {
		t.Errorf("%+v", e)
	}
}

func TestGoingToAndFroLeavesSpeedButNoVelocity(t *testing.T) {
	messages := frames(10, "MMMMMMMM")
	for _, m := range messages[5:9] {
		m.Motion.VX, m.Motion.VY = -m.Motion.VX, -m.Motion.VY
	}
	found, _ := detect(t, events.Defaults(), messages)
	if e := found[1]; math.Hypot(float64(e.VX), float64(e.VY)) > 1e-3 || math.Abs(float64(e.Speed)-50) > 1e-3 {
		t.Errorf("%+v", e)
	}
}

func TestEveryStartHasOneEndAndEventsKeepTheirDistance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		options := events.Defaults()
		options.Shortest = time.Duration(rapid.IntRange(0, 20).Draw(t, "shortest")) * 100 * time.Millisecond
		options.Gap = time.Duration(rapid.IntRange(0, 20).Draw(t, "gap")) * 100 * time.Millisecond
		pattern := strings.Join(rapid.SliceOfN(rapid.StringMatching(`\.{1,30}|m{1,12}|M{1,12}|r|!|_{1,20}`), 10, 40).Draw(t, "pattern"), "")
		found, _ := detect(t, options, frames(rapid.SampledFrom([]float64{0.1, 1, 8, 30}).Draw(t, "rate"), pattern))
		last := math.Inf(-1)
		for pair := range slices.Chunk(found, 2) {
			start, end := pair[0], pair[len(pair)-1]
			if start.Type != events.Started || end.Type != events.Ended || start.ID() != end.ID() || start.Start != end.Start {
				t.Fatalf("%+v", pair)
			}
			if end.End-end.Start < options.Shortest.Seconds()-0.002 || end.Start-last < options.Gap.Seconds()-0.002 {
				t.Fatal(spans(found))
			}
			last = end.End
		}
	})
}

func TestSourcesAreKeptApartAndCanBeClosed(t *testing.T) {
	detector, _ := events.NewDetector(events.Defaults())
	still := frames(10, "........")
	for i, m := range frames(10, "..MMMMMM")[:9] {
		still[i].Source = "yard"
		_, _ = detector.Add(m)
		_, _ = detector.Add(still[i])
	}
	if ended, err := detector.Close(); err != nil || spans(ended) != "0.2-0.8" || ended[0].Source != "door" {
		t.Error(ended, err)
	}
	if again, _ := detector.Close(); len(again) > 0 {
		t.Error(again)
	}
}

func TestFramesWithoutMotionAreNotTakenForStill(t *testing.T) {
	detector, _ := events.NewDetector(events.Defaults())
	var err error
	for _, m := range frames(10, "MMMM") {
		m.Motion = nil
		_, err = detector.Add(m)
	}
	if !errors.Is(err, events.ErrNoMotion) || !strings.HasPrefix(err.Error(), "door: ") {
		t.Error(err)
	}
}

func TestStoredEventsAreReadAndOthersRefused(t *testing.T) {
	const stored = `{"schema":1,"type":"end","source":"door","run":"r1","region":"gate","frame":91,"start":3,"end":5,` +
		`"wall":"2026-05-01T12:00:03Z","peak":0.23,"vx":48.3,"vy":-1.2,"speed":51}`
	var e events.Event
	err := json.Unmarshal([]byte(stored), &e)
	if again, _ := json.Marshal(e); err != nil || string(again) != stored {
		t.Errorf("%s, %v", again, err)
	}
	if err := json.Unmarshal([]byte(`{"schema":2,"start":"soon"}`), new(events.Event)); !errors.Is(err, feed.ErrNewerSchema) {
		t.Error(err)
	}
	if json.Unmarshal([]byte(`{"label":"walk"}`), new(events.Event)) == nil {
		t.Error("a label passed for an event")
	}
}
