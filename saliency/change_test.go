package saliency_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/saliency"
)

func altered(frame *picture.Frame, alter func(value float64) float64) *picture.Frame {
	out := *frame
	out.Pix = make([]byte, len(frame.Pix))
	for i, value := range frame.Pix {
		out.Pix[i] = byte(min(max(math.Round(alter(float64(value))), 0), 255))
	}
	return &out
}

// changes shows the frames at 30 a second.
func changes(v *viewer, frames ...*picture.Frame) (seen []saliency.Change) {
	for i, frame := range frames {
		timed := *frame
		timed.Time = float64(i) / 30
		seen = append(seen, v.see(&timed))
	}
	return seen
}

func TestChangesThatAreNotMotion(t *testing.T) {
	a, b := render(film(4, ground(1, 0.2, 0))), render(film(4, ground(2, 0.2, 0)))
	random := rand.New(rand.NewPCG(1, 1))
	larger := film(2, ground(1, 0.2, 0))
	larger.Width, larger.Height = 320, 240
	lit := func(alter func(float64) float64) []*picture.Frame {
		return []*picture.Frame{altered(a[2], alter), altered(a[3], alter)}
	}

	for name, c := range map[string]struct {
		then []*picture.Frame
		want saliency.Change
	}{
		"motion":       {a[2:], saliency.Continuous},
		"repeat":       {a[1:3], saliency.Repeat},
		"noisy repeat": {[]*picture.Frame{altered(a[1], func(x float64) float64 { return x + 0.7*random.NormFloat64() }), a[2]}, saliency.Repeat},
		"cut":          {b[2:], saliency.Cut},
		"lights on":    {lit(func(x float64) float64 { return 1.3 * x }), saliency.Lighting},
		"lights down":  {lit(func(x float64) float64 { return 0.5 * x }), saliency.Lighting},
		"haze":         {lit(func(x float64) float64 { return x + 25 }), saliency.Lighting},
		"resize":       {render(larger), saliency.Resize},
	} {
		for preset, config := range presets {
			got := changes(newViewer(t, config), append(a[:2:2], c.then...)...)
			if want := []saliency.Change{saliency.First, saliency.Continuous, c.want, saliency.Continuous}; !slices.Equal(got, want) {
				t.Errorf("%s, %s: %v, want %v", name, preset, got, want)
			}
		}
	}
}

func TestFastAndLargeMotionIsStillMotion(t *testing.T) {
	dark := scene.Layer{Paint: scene.Plain(scene.Grey(0.05)), Path: scene.Drift(-1.1, 0, 1.5, 0), Radius: 0.5}
	for name, s := range map[string]scene.Scene{
		"bold thing leaving": film(8, scene.Layer{Paint: scene.Mottled(1, scene.Grey(0.7), 0.05)},
			scene.Layer{Paint: dark.Paint, Path: scene.Drift(0.4, 0, 1.5, 0), Radius: 0.1}),
		"whip pan":            film(8, ground(1, 8*cellsPerFrame, 0)),
		"dark thing entering": film(8, scene.Layer{Paint: scene.Plain(scene.Grey(0.7))}, dark),
	} {
		for i, change := range changes(newViewer(t, presets["default"]), render(s)...)[1:] {
			if change != saliency.Continuous {
				t.Errorf("%s, frame %d: change %v", name, i+1, change)
			}
		}
	}
}

func TestMotionAfterRepeatsIsNoBurst(t *testing.T) {
	f := render(film(7, ground(1, 0.2, 0)))
	smooth := newViewer(t, presets["default"])
	changes(smooth, f...)
	// A poor encoder leaves a blot on a repeated frame.
	blotted := func(frame *picture.Frame) *picture.Frame {
		out := altered(frame, func(x float64) float64 { return x })
		for y := 40; y < 48; y++ {
			for i := range 24 {
				out.Pix[3*(y*out.Width+40)+i] += 9
			}
		}
		return out
	}
	for name, frames := range map[string][]*picture.Frame{
		"exact":                {f[0], f[0], f[2], f[2], f[4]},
		"re-encoded":           {f[0], f[1], f[2], blotted(f[2]), f[4]},
		"re-encoded, in a row": {f[0], f[1], f[2], f[3], blotted(f[3]), f[3], f[6]},
		"re-encoded, at once":  {f[0], blotted(f[0]), f[0], f[3]},
	} {
		v := newViewer(t, presets["default"])
		changes(v, frames...)
		if got, want := v.means()[1], smooth.means()[1]; math.Abs(got/want-1) > 0.05 {
			t.Errorf("%s: rightward motion %.4f, want %.4f", name, got, want)
		}
	}
}

func TestNothingMovesAcrossACut(t *testing.T) {
	for name, config := range presets {
		v := newViewer(t, config)
		changes(v, render(film(1, ground(1, 0, 0)))[0], render(film(1, ground(2, 0, 0)))[0])
		if largest := slices.Max(v.motion().Values); largest != 0 {
			t.Errorf("%s: a channel reads %v", name, largest)
		}
	}
}
