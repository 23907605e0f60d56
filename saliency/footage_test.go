package saliency_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/saliency"
)

// effect gives a pixel's grey level in a frame, from what it would have been.
type effect func(frame, x, y int, value float64) float64

// filmed renders a scene and puts it through the effects, rounding only at the end.
func filmed(s scene.Scene, effects ...effect) []*picture.Frame {
	frames := render(s)
	for i, frame := range frames {
		for at := 0; at < len(frame.Pix); at += 3 {
			value := float64(frame.Pix[at+1])
			for _, apply := range effects {
				value = apply(i, at/3%frame.Width, at/3/frame.Width, value)
			}
			grey := byte(min(max(math.Round(value), 0), 255))
			frame.Pix[at], frame.Pix[at+1], frame.Pix[at+2] = grey, grey, grey
		}
	}
	return frames
}

func noise(levels float64) effect {
	random := rand.New(rand.NewPCG(7, uint64(levels)))
	return func(_, _, _ int, value float64) float64 { return value + levels*random.NormFloat64() }
}

func lit(gain func(frame, y int) float64) effect {
	return func(frame, _, y int, value float64) float64 { return value * gain(frame, y) }
}

func dimmed(gain float64) effect { return lit(func(int, int) float64 { return gain }) }

// mains is 100 Hz light, filmed by a shutter that takes so many seconds to roll down.
func mains(depth, roll float64) effect {
	return lit(func(frame, y int) float64 {
		return 1 + depth*math.Sin(200*math.Pi*(float64(frame)/30+roll*float64(y)/120)+0.4)
	})
}

// framed paints all that lies outside the window.
func framed(window image.Rectangle, grey float64) effect {
	return func(_, x, y int, value float64) float64 {
		if image.Pt(x, y).In(window) {
			return value
		}
		return grey
	}
}

// written puts white strokes like text in a box. They change with each version.
func written(box image.Rectangle, version func(frame int) int) effect {
	return func(frame, x, y int, value float64) float64 {
		if image.Pt(x, y).In(box) && (x*x/3+y*(x/4+version(frame)))%5 < 2 {
			return 255
		}
		return value
	}
}

func never(int) int { return 0 }

// reading is what was read in one frame.
type reading struct {
	change     saliency.Change
	points     []saliency.Point
	amount     saliency.Amount
	background saliency.Background
}

func (v *viewer) read(frame *picture.Frame, number int) reading {
	r := reading{change: v.see(frame), amount: v.Amount(), background: v.Background()}
	if r.change.HasMotion() {
		r.points = v.Sample(nil, 10, 1, number)
	}
	return r
}

// readAll returns every frame's reading but the first, with the default preset.
func readAll(t *testing.T, frames []*picture.Frame, masks ...saliency.Mask) (all []reading) {
	config := presets["default"]
	config.Masks = masks
	v := newViewer(t, config)
	for i, frame := range frames {
		all = append(all, v.read(frame, i))
	}
	return all[1:]
}

func median(values []float32) float64 {
	return float64(slices.Sorted(slices.Values(values))[len(values)/2])
}

func each(all []reading, value func(reading) float32) (values []float32) {
	for _, r := range all {
		values = append(values, value(r))
	}
	return values
}

// share is how many of the readings pass the test, from 0 to 1.
func share(all []reading, test func(frame int, r reading) bool) (passed float64) {
	for i, r := range all {
		if test(i+1, r) {
			passed += 1 / float64(len(all))
		}
	}
	return passed
}

func expect(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.3g, want %.3g within %.2g", what, got, want, tolerance)
	}
}

// readsRightward checks the samples' velocity and their channels against a speed in cells
// a frame, and that nine frames in ten have samples.
func readsRightward(t *testing.T, all []reading, speed, tolerance float64) {
	t.Helper()
	expect(t, "the share of frames with samples", share(all, func(_ int, r reading) bool { return len(r.points) > 0 }), 1, 0.1)
	var velocity, channel []float32
	for _, r := range all {
		for _, p := range r.points {
			velocity = append(velocity, p.VX/30)
			channel = append(channel, 2*(p.Channels[saliency.Right*saliency.Scales+1]-p.Channels[saliency.Left*saliency.Scales+1]))
		}
	}
	expect(t, "vx", median(velocity), speed, tolerance*math.Abs(speed))
	expect(t, "the second scale", median(channel), speed, tolerance*math.Abs(speed))
}
