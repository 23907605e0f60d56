package feed_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/pipeline"
)

// pan returns the last frame of a surface that moves so many shorter sides a second.
func pan(t *testing.T, options pipeline.Options, degrees, speed float64) (last *feed.Message) {
	t.Helper()
	up, right := math.Sincos(degrees * math.Pi / 180)
	clip := scene.Scene{Width: 200, Height: 150, Rate: 25, Frames: 3, Layers: []scene.Layer{
		{Paint: scene.Mottled(uint64(degrees), scene.Grey(0.5), 1), Path: scene.Drift(0, 0, speed*right, speed*up)},
	}}
	options.Config.Samples = 200
	p, err := pipeline.New(options)
	if err != nil {
		t.Fatal(err)
	}
	job := pipeline.Job{Source: "pan", Open: func(context.Context) (pipeline.Source, error) { return clip.Source(), nil }}
	result := p.Run(t.Context(), job, pipeline.SinkFunc(func(_ context.Context, m *feed.Message) (err error) {
		if m.Type == feed.TypeFrame {
			last, err = feed.Decode(m.AppendJSON(nil))
		}
		return err
	}))
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	return last
}

func TestDirectionAndSpeedOfAPan(t *testing.T) {
	for _, want := range []struct{ degrees, speed float64 }{{10, 0.05}, {90, 0.1}, {135, 0.25}, {200, 0.5}, {300, 1}} {
		m := pan(t, pipeline.Options{Config: configs.Default()}, want.degrees, want.speed)
		mean, _ := m.Mean()
		degrees, directionErr := m.Direction(mean)
		speed, speedErr := m.Speed(mean)
		if err := errors.Join(directionErr, speedErr); err != nil {
			t.Fatal(err)
		}
		ratio := speed / (150 * want.speed)
		t.Logf("%v: %.1f degrees, %.2f of the speed", want, degrees, ratio)
		if math.Abs(degrees-want.degrees) > 8 || math.Abs(ratio-1) > 0.2 {
			t.Fail()
		}
	}
}

func TestDirectionAndSpeedRefuseOtherFeatures(t *testing.T) {
	m := pan(t, pipeline.Options{Config: configs.Default(), Bank: filters.Laguerre()}, 0, 0.1)
	if _, err := m.Direction(m.Samples[0]); !errors.Is(err, feed.ErrWrongBank) {
		t.Errorf("direction from the Laguerre bank: %v", err)
	}
	m = pan(t, pipeline.Options{Config: configs.Paper()}, 0, 0.1)
	if _, err := m.Speed(m.Samples[0]); !errors.Is(err, feed.ErrWrongBank) {
		t.Errorf("speed from the paper preset: %v", err)
	}
}

func TestWindowsKeepSourcesApartAndSpanNoGap(t *testing.T) {
	a, b := clip("a", 9), slices.Delete(clip("b", 10), 3, 4)
	windows := feed.Windows{Size: 4}
	got := map[string][]int{}
	for i := range a {
		for _, m := range []*feed.Message{a[i], b[i]} {
			if window := windows.Add(m); window != nil {
				got[m.Source] = append(got[m.Source], window[0].Frame, window[3].Frame)
			}
		}
	}
	if diff := cmp.Diff(map[string][]int{"a": {0, 3, 4, 7}, "b": {3, 6}}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSummary(t *testing.T) {
	frame := func(samples ...feed.Sample) *feed.Message {
		return &feed.Message{Width: 20, Height: 10, Samples: samples}
	}
	at := func(x, feature float32) feed.Sample { return feed.Sample{X: x, Y: 5, Features: []float32{feature, -4}} }
	got, err := feed.Window{frame(), frame(at(0, -4), at(10, 0)), frame(at(10, 2), at(20, 6))}.Summary()
	if diff := cmp.Diff([]float64{1, 3, 2, 3, -4, 4, 0, 0, 0.5, 0.5, 0, 0, -2}, got, cmpopts.EquateApprox(0, 1e-9)); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if _, err := (feed.Window{frame()}).Summary(); !errors.Is(err, feed.ErrNoSamples) {
		t.Errorf("no samples: %v", err)
	}
	if _, err := (feed.Window{frame(at(0, 1), feed.Sample{})}).Summary(); err == nil {
		t.Error("samples of different lengths were accepted")
	}
}
