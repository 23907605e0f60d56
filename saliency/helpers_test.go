package saliency_test

import (
	"math"
	"testing"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/saliency"
)

var presets = map[string]saliency.Config{"default": configs.Default().Analysis, "paper": configs.Paper().Analysis}

// headings are the directions' unit vectors, with y upward.
var headings = [saliency.Directions][2]float64{
	saliency.Right: {1, 0}, saliency.Up: {0, 1}, saliency.Left: {-1, 0}, saliency.Down: {0, -1},
}

// cellsPerFrame is a scene's speed of one grid cell per frame at 30 frames a second.
const cellsPerFrame = 30.0 / 120

// viewer shrinks frames and analyses them.
type viewer struct {
	*saliency.Analyzer
	tb       testing.TB
	shrinker *saliency.Shrinker
	grid     saliency.Grid
}

func newViewer(tb testing.TB, config saliency.Config) *viewer {
	return &viewer{Analyzer: saliency.NewAnalyzer(config), tb: tb, shrinker: saliency.NewShrinker(config)}
}

func (v *viewer) see(frame *picture.Frame) saliency.Change {
	if err := v.shrinker.Shrink(&v.grid, frame); err != nil {
		v.tb.Fatal(err)
	}
	return v.Next(&v.grid)
}

func (v *viewer) watch(frames []*picture.Frame) *viewer {
	for _, frame := range frames {
		v.see(frame)
	}
	return v
}

func (v *viewer) motion() *saliency.Map {
	var m saliency.Map
	v.Motion(&m)
	return &m
}

// means returns each channel's mean over the middle of the picture.
func (v *viewer) means() (mean [saliency.Channels]float64) {
	m := v.motion()
	for y := m.Height / 4; y < m.Height*3/4; y++ {
		for x := m.Width / 4; x < m.Width*3/4; x++ {
			for i, value := range m.At(x, y) {
				mean[i] += 4 * float64(value) / float64(m.Width*m.Height)
			}
		}
	}
	return mean
}

func render(s scene.Scene) []*picture.Frame {
	frames := make([]*picture.Frame, s.Frames)
	for i := range frames {
		frames[i] = new(picture.Frame)
		s.Render(frames[i], i)
	}
	return frames
}

func film(frames int, layers ...scene.Layer) scene.Scene {
	return scene.Scene{Width: 160, Height: 120, Rate: 30, Frames: frames, Layers: layers}
}

func ground(seed uint64, vx, vy float64) scene.Layer {
	return scene.Layer{Paint: scene.Mottled(seed, scene.Colour{0.5, 0.45, 0.4}, 0.6), Path: scene.Drift(0, 0, vx, vy)}
}

func ball(x, y, vx, vy float64) scene.Layer {
	return scene.Layer{Paint: scene.Mottled(9, scene.Grey(0.5), 0.7), Path: scene.Drift(x, y, vx, vy), Radius: 0.15}
}

// shareWithin returns how many of the points lie on a ball of a 160x120 film.
func shareWithin(points []saliency.Point, x, y float64) float64 {
	count := 0
	for _, p := range points {
		if math.Hypot(float64(p.X)-80-120*x, float64(p.Y)-60+120*y) < 120*0.17 {
			count++
		}
	}
	return float64(count) / float64(len(points))
}
