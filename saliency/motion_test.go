package saliency_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/saliency"
)

func strongest(values []float64) int { return slices.Index(values, slices.Max(values)) }

func TestEachDirectionRespondsMostToItsOwn(t *testing.T) {
	for name, config := range presets {
		for direction, h := range headings {
			mean := newViewer(t, config).watch(render(film(2, ground(1, h[0]*cellsPerFrame, h[1]*cellsPerFrame)))).means()
			for scale := range saliency.Scales {
				responses := []float64{mean[scale], mean[6+scale], mean[12+scale], mean[18+scale]}
				if got := strongest(responses); got != direction {
					t.Errorf("%s, scale %d: direction %d answers most to direction %d: %.4f", name, scale, got, direction, responses)
				}
			}
		}
	}
}

// A scale's own stimulus is a faint grating eight of its pixels long, which moves a
// quarter of one of them each frame.
func grating(level int, wavelength float64) scene.Scene {
	size := math.Exp2(float64(level))
	paint := func(x, y float64) scene.Colour {
		// Without it, the steps between grey levels would be a finer stimulus.
		dither := math.Mod(480*(y+1), 4) / 4 / 255
		return scene.Grey(0.5 + 0.01*math.Sin(2*math.Pi*120*x/(wavelength*size)) + dither)
	}
	return scene.Scene{Width: 2560, Height: 480, Rate: 30, Frames: 2, Layers: []scene.Layer{{Paint: paint, Path: scene.Drift(0, 0, size/4*cellsPerFrame, 0)}}}
}

func TestEachScaleRespondsMostToItsOwn(t *testing.T) {
	var own, other [saliency.Scales][saliency.Scales]float64
	for stimulus := range saliency.Scales {
		v := newViewer(t, presets["default"]).watch(render(grating(stimulus, 8)))
		v.ReportAsMeasured()
		mean := v.means()
		for scale := range saliency.Scales {
			own[scale][stimulus], other[stimulus][scale] = mean[scale], mean[scale]
		}
		t.Logf("%.3f", other[stimulus])
	}
	for scale, responses := range own {
		if got := strongest(responses[:]); got != scale {
			t.Errorf("scale %d answers most to the stimulus of scale %d: %.3f", scale, got, responses)
		}
	}
}

// The paper's six scales are three centre levels with two surrounds each.
func TestEachPaperCentreRespondsMostToItsOwn(t *testing.T) {
	var responses [saliency.Scales][3]float64
	for stimulus := range 3 {
		for scale, mean := range newViewer(t, presets["paper"]).watch(render(grating(stimulus, 4))).means() {
			if scale < saliency.Scales {
				responses[scale][stimulus] = mean
			}
		}
	}
	for scale, r := range responses {
		if got := strongest(r[:]); got != scale/2 {
			t.Errorf("scale %d answers most to the stimulus of level %d: %.5f", scale, got, r)
		}
	}
}

func TestChannelsAreTheVelocity(t *testing.T) {
	for _, speed := range []float64{0.1, 0.5, 2, 4} {
		mean := newViewer(t, presets["default"]).watch(render(film(2, ground(2, speed*cellsPerFrame, 0)))).means()
		for scale := range 3 {
			if got := mean[scale] * math.Exp2(float64(scale)); math.Abs(got/speed-1) > 0.25 {
				t.Errorf("scale %d reads %.3f cells a frame for %v", scale, got, speed)
			}
		}
	}
}

func TestAStillSceneHasNoMotion(t *testing.T) {
	scenes := map[string]scene.Layer{"textured": ground(1, 0, 0), "black": {Paint: scene.Plain(scene.Grey(0))}, "white": {Paint: scene.Plain(scene.Grey(1))}}
	for name, config := range presets {
		for kind, layer := range scenes {
			points := newViewer(t, config).watch(render(film(3, layer))).Sample(nil, 50, 1, 2)
			for _, p := range points {
				if p.Channels != [saliency.Channels]float32{} || !(p.Saliency > 0 && p.Saliency <= 1) {
					t.Fatalf("%s, %s: %+v", name, kind, p)
				}
			}
			if len(points) != 50 {
				t.Errorf("%s, %s: %d points", name, kind, len(points))
			}
		}
	}
}

func TestMirroringSwapsLeftAndRight(t *testing.T) {
	for _, width := range []int{160, 213} {
		s := film(2, ground(1, 0.02, 0.01), ball(-0.2, 0.1, 0.3, 0.1))
		s.Width = width
		frames := render(s)
		straight := newViewer(t, presets["default"]).watch(frames).motion()
		for _, frame := range frames {
			frame.Orientation = picture.FlipX
		}
		mirrored := newViewer(t, presets["default"]).watch(frames).motion()
		for y := range straight.Height {
			for x := range straight.Width {
				a := straight.At(x, y)
				want := slices.Concat(a[12:18], a[6:12], a[:6], a[18:])
				for i, got := range mirrored.At(width-1-x, y) {
					if math.Abs(float64(got-want[i])) > 1e-3 {
						t.Fatalf("width %d, cell (%d, %d), channel %d: %v, want %v", width, x, y, i, got, want[i])
					}
				}
			}
		}
	}
}

func TestMirroringSwapsThePapersLeftAndRight(t *testing.T) {
	frames := render(film(2, ground(1, 0.2, 0.1)))
	straight := newViewer(t, presets["paper"]).watch(frames).means()
	for _, frame := range frames {
		frame.Orientation = picture.FlipX
	}
	want := slices.Concat(straight[12:18], straight[6:12], straight[:6], straight[18:])
	for i, got := range newViewer(t, presets["paper"]).watch(frames).means() {
		if math.Abs(got/want[i]-1) > 1e-3 {
			t.Errorf("channel %d: %v, want %v", i, got, want[i])
		}
	}
}

func TestResolutionAndFrameRateHardlyMatter(t *testing.T) {
	measure := func(width, height int, rate float64) [saliency.Channels]float64 {
		s := scene.Scene{Width: width, Height: height, Rate: rate, Frames: 2, Layers: []scene.Layer{ground(3, 0.25, 0.15)}}
		return newViewer(t, presets["default"]).watch(render(s)).means()
	}
	want := measure(854, 480, 30)
	for name, got := range map[string][saliency.Channels]float64{
		"1080p": measure(1920, 1080, 30), "15 fps": measure(854, 480, 15), "60 fps": measure(854, 480, 60),
	} {
		for i := range 2 * saliency.Scales { // right and up
			if math.Abs(got[i]/want[i]-1) > 0.15 {
				t.Errorf("%s, channel %d: %.4f, against %.4f", name, i, got[i], want[i])
			}
		}
	}
}

// Any picture of any shape gives finite values, and its samples have exactly the
// channels of the dense map, although they are measured in windows of their own.
func TestSamplesMatchTheDenseMapAtAnySize(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		config := presets[rapid.SampledFrom([]string{"default", "paper"}).Draw(r, "preset")]
		config.Grid = rapid.IntRange(saliency.MinGrid, 70).Draw(r, "grid")
		s := film(2, ground(rapid.Uint64().Draw(r, "seed"), rapid.Float64Range(-1, 1).Draw(r, "speed"), 0.1))
		s.Width, s.Height = rapid.IntRange(1, 90).Draw(r, "width"), rapid.IntRange(1, 90).Draw(r, "height")
		v := newViewer(t, config).watch(render(s))
		points := slices.Concat(v.Sample(nil, 2, 1, 1), v.Sample(nil, 2, 1, 2), v.Sample(nil, 2, 1, 3))
		dense := v.motion()
		if slices.ContainsFunc(dense.Values, func(x float32) bool { return !(x >= 0 && x < 1e6) }) {
			r.Fatal("the dense map has a negative or wild value")
		}
		for _, p := range points {
			x, y := int(p.X*float32(dense.Width)/float32(s.Width)), int(p.Y*float32(dense.Height)/float32(s.Height))
			if !slices.Equal(p.Channels[:], dense.At(x, y)) || !(p.Saliency > 0 && p.Saliency <= 1) {
				r.Fatalf("the sample %+v\ndiffers from the map's %v", p, dense.At(x, y))
			}
		}
	})
}

func TestNothingIsAllocatedOnceWarm(t *testing.T) {
	frames := render(film(8, ground(1, 0, 0), ball(0, 0, 0.3, 0)))
	for name, config := range presets {
		v, next := newViewer(t, config), 0
		var points []saliency.Point
		var colour [saliency.ColourChannels]float32
		allocations := testing.AllocsPerRun(len(frames)-1, func() {
			v.see(frames[next])
			points = v.Sample(points, 10, 1, next)
			v.Colour(&colour, &points[0])
			next++
		})
		if allocations != 0 {
			t.Errorf("%s: %v allocations a frame", name, allocations)
		}
	}
}

// A fence or a chequered shirt aliases at the coarse levels, where it seems to move
// backward. That must not mislead the finer ones, or pass for a cut.
func TestRegularPatternsMoveTheRightWay(t *testing.T) {
	for _, speed := range []float64{0.25, 1, 2} {
		for wavelength := 9.0; wavelength < 36; wavelength *= 1.12 {
			wave := func(x float64) float64 { return 0.24 * math.Sin(2*math.Pi*120*x/wavelength) }
			plaid := func(x, y float64) scene.Colour { return scene.Grey(0.5 + wave(x) + wave(y)) }
			v := newViewer(t, presets["default"])
			change := changes(v, render(film(2, scene.Layer{Paint: plaid, Path: scene.Drift(0, 0, speed*cellsPerFrame, 0)}))...)[1]
			mean := v.means()
			if got := 2 * (mean[1] - mean[13]); change != saliency.Continuous || math.Abs(got/speed-1) > 0.25 {
				t.Errorf("wavelength %.1f, speed %v: change %v, speed read %.2f", wavelength, speed, change, got)
			}
		}
	}
}
