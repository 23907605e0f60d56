package saliency_test

import (
	"fmt"
	"testing"

	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/saliency"
)

func BenchmarkShrink(b *testing.B) {
	for _, c := range []struct {
		width, height int
		orientation   picture.Orientation
	}{{160, 120, 0}, {640, 480, 0}, {1920, 1080, 0}, {1920, 1080, picture.Clockwise}, {3840, 2160, 0}} {
		frame := render(scene.Demo(c.width, c.height, 1))[0]
		frame.Orientation = c.orientation
		width, height := frame.Size()
		b.Run(fmt.Sprintf("%dx%d", width, height), func(b *testing.B) {
			shrinker, grid := saliency.NewShrinker(presets["default"]), new(saliency.Grid)
			for b.Loop() {
				if err := shrinker.Shrink(grid, frame); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// Each stage includes those before it.
func BenchmarkAnalyse(b *testing.B) {
	frames := render(scene.Demo(160, 120, 2))
	var points []saliency.Point
	var dense saliency.Map
	for _, preset := range []string{"default", "paper"} {
		for _, stage := range []struct {
			name string
			run  func(v *viewer)
		}{
			{"motion", func(*viewer) {}},
			{"1-sample", func(v *viewer) { points = v.Sample(points, 1, 1, 1) }},
			{"10-samples", func(v *viewer) { points = v.Sample(points, 10, 1, 1) }},
			{"1000-samples", func(v *viewer) { points = v.Sample(points, 1000, 1, 1) }},
			{"dense", func(v *viewer) { v.Saliency(&dense); v.Motion(&dense) }},
		} {
			b.Run(preset+"/"+stage.name, func(b *testing.B) {
				v := newViewer(b, presets[preset])
				for i := 0; b.Loop(); i++ {
					frames[i%2].Time = float64(i) / 30
					v.see(frames[i%2])
					stage.run(v)
				}
			})
		}
	}
}
