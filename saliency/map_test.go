package saliency_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/saliency"
)

// chiSquare draws many points and returns the chance of a fit to the saliency map
// as bad as theirs, over blocks of 5x5 cells.
func chiSquare(v *viewer, perFrame int, expected func(x, y int) float64) float64 {
	const draws, side = 40_000, 5
	var want, got [120 / side][160 / side]float64
	total := 0.0
	for y := range 120 {
		for x := range 160 {
			want[y/side][x/side] += expected(x, y)
			total += expected(x, y)
		}
	}
	var points []saliency.Point
	v.motion() // measured once here, and so not again for each draw
	for frame := range draws / perFrame {
		points = v.Sample(points, perFrame, 7, frame)
		for _, p := range points {
			got[int(p.Y)/side][int(p.X)/side]++
		}
	}
	var statistic, bins, restWant, restGot float64
	add := func(got, want float64) { statistic, bins = statistic+(got-want)*(got-want)/want, bins+1 }
	for y := range want {
		for x, mass := range want[y] {
			if count := draws * mass / total; count < 5 {
				restWant, restGot = restWant+count, restGot+got[y][x]
			} else {
				add(got[y][x], count)
			}
		}
	}
	if restWant > 0 {
		add(restGot, restWant)
	}
	return distuv.ChiSquared{K: bins - 1}.Survival(statistic)
}

func TestSampleFrequenciesMatchTheMap(t *testing.T) {
	for name, config := range presets {
		v := newViewer(t, config).watch(render(film(2, ground(1, 0, 0), ball(0.2, 0.1, 0.3, 0))))
		var m saliency.Map
		v.Saliency(&m)
		for _, perFrame := range []int{1, 10} {
			if p := chiSquare(v, perFrame, func(x, y int) float64 { return float64(m.At(x, y)[0]) }); p < 0.001 {
				t.Errorf("%s, %d a frame: p = %g", name, perFrame, p)
			}
		}
		if p := chiSquare(v, 10, func(x, y int) float64 { return math.Pow(float64(m.At(x, y)[0]), 0.8) }); p > 0.001 {
			t.Errorf("%s: the test cannot tell a slightly different map: p = %g", name, p)
		}
	}
}

func TestAFlatMapSamplesUniformly(t *testing.T) {
	v := newViewer(t, presets["default"]).watch(render(film(2, scene.Layer{Paint: scene.Plain(scene.Grey(0.4))})))
	if p := chiSquare(v, 1, func(int, int) float64 { return 1 }); p < 0.001 {
		t.Errorf("p = %g", p)
	}
}

func TestTheSeedAndTheFrameDecideTheDraw(t *testing.T) {
	v := newViewer(t, presets["default"]).watch(render(film(2, ground(1, 0.1, 0))))
	first := v.Sample(nil, 10, 1, 5)
	if slices.Equal(first, v.Sample(nil, 10, 2, 5)) || slices.Equal(first, v.Sample(nil, 10, 1, 6)) {
		t.Error("another seed or frame drew the same points")
	}
	if !slices.Equal(first, v.Sample(nil, 10, 1, 5)) {
		t.Error("the same seed and frame drew other points")
	}
}

func TestEachFeatureFindsItsOwnTarget(t *testing.T) {
	const x, y = 0.3, -0.2
	grey := scene.Layer{Paint: scene.Plain(scene.Grey(0.4))}
	disc := func(paint scene.Paint) scene.Layer {
		return scene.Layer{Paint: paint, Path: scene.Drift(x, y, 0, 0), Radius: 0.12}
	}
	stripes := func(x, _ float64) scene.Colour { return scene.Grey(0.4 + 0.3*math.Sin(40*x)) }
	blink := disc(scene.Plain(scene.Grey(0.6)))
	blink.Path = func(t float64) (float64, float64) { return x + 9 - 270*t, y } // away in the first frame

	for name, c := range map[string]struct {
		weights saliency.Weights
		layers  []scene.Layer
	}{
		"intensity":            {saliency.Weights{Intensity: 1}, []scene.Layer{grey, disc(scene.Plain(scene.Grey(0.8)))}},
		"colour":               {saliency.Weights{Colour: 1}, []scene.Layer{ground(1, 0, 0), disc(scene.Plain(scene.Colour{0.8, 0.2, 0.4}))}},
		"orientation":          {saliency.Weights{Orientation: 1}, []scene.Layer{grey, disc(stripes)}},
		"flicker":              {saliency.Weights{Flicker: 1}, []scene.Layer{ground(1, 0, 0), blink}},
		"motion":               {saliency.Weights{Motion: 1}, []scene.Layer{ground(1, 0, 0), ball(x, y, 0, 0.2)}},
		"motion against a pan": {presets["default"].Map.Weights, []scene.Layer{ground(1, 0.2, 0), ball(x, y, 0, 0)}},
	} {
		config := presets["default"]
		config.Map.Weights = c.weights
		points := newViewer(t, config).watch(render(film(2, c.layers...))).Sample(nil, 200, 1, 1)
		if share := shareWithin(points, x, y); share < 0.85 {
			t.Errorf("%s: %.0f%% of the points are on the target", name, 100*share)
		}
	}
}

func TestMaskedMotionLeavesNoTrace(t *testing.T) {
	config := presets["default"]
	config.Masks = []saliency.Mask{{X: 0.5, Y: 0, Width: 0.5, Height: 0.7}}
	frames := render(film(2, ground(1, 0, 0), ball(0.3, 0.2, 0.3, 0)))
	v := newViewer(t, config)
	v.see(frames[0])
	if change := v.see(frames[1]); change != saliency.Repeat {
		t.Errorf("change %v, want a repeat", change)
	}
	for _, p := range v.Sample(nil, 1000, 1, 1) {
		if p.X > 80 && p.Y < 84 || p.Channels != [saliency.Channels]float32{} {
			t.Fatalf("%+v", p)
		}
	}

	config.Masks = []saliency.Mask{{Width: 1, Height: 1}}
	if points := newViewer(t, config).watch(frames).Sample(nil, 10, 1, 1); len(points) != 0 {
		t.Errorf("%d points in a picture that is all masked", len(points))
	}
}

func TestColourChannelsTellTheOpponentsApart(t *testing.T) {
	// Each disc differs from the grey in one of the three only.
	for want, colour := range []scene.Colour{scene.Grey(0.8), {0.7, 0.3, 0.5}, {0.46, 0.46, 0.81}} {
		layers := []scene.Layer{{Paint: scene.Plain(scene.Grey(0.5))}, {Paint: scene.Plain(colour), Radius: 0.08}}
		v := newViewer(t, presets["default"]).watch(render(film(2, layers...)))
		var sums [3]float64
		for _, p := range v.Sample(nil, 20, 1, 1) {
			var channels [saliency.ColourChannels]float32
			v.Colour(&channels, &p)
			for i, value := range channels {
				sums[i/saliency.Scales] += float64(value)
			}
		}
		if got := strongest(sums[:]); got != want {
			t.Errorf("disc %v: group %d answers most: %.2f", colour, got, sums)
		}
	}
}
