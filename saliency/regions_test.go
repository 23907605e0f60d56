package saliency_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/saliency"
	"github.com/kinesix/kinesix/shape"
)

func withRegions(shapes ...shape.Shape) saliency.Config {
	config := presets["default"]
	for i, s := range shapes {
		config.Regions = append(config.Regions, saliency.Region{Name: fmt.Sprint(i), Shape: s})
	}
	return config
}

func near(a, b saliency.Amount) bool {
	return math.Abs(float64(a.Speed-b.Speed))+math.Abs(float64(a.VX-b.VX))+math.Abs(float64(a.VY-b.VY))+math.Abs(float64(a.Moving-b.Moving)) < 1e-3
}

func TestRegionsThatTileThePictureAverageToTheWhole(t *testing.T) {
	config := withRegions(
		shape.Shape{Width: 1, Height: 1},
		shape.Shape{Polygon: shape.Polygon{{0, 0}, {1, 0}, {1, 1}}}, shape.Shape{Polygon: shape.Polygon{{0, 0}, {1, 1}, {0, 1}}})
	config.Cells = shape.Cells{Columns: 7, Rows: 11}
	v := newViewer(t, config)
	for _, size := range [][2]int{{160, 120}, {131, 233}} { // the second is a change of size
		s := film(8, ground(1, 0.1, 0), ball(0, 0, -0.3, 0.2))
		s.Width, s.Height = size[0], size[1]
		regions, whole := v.watch(render(s)).Regions(nil), v.Amount()
		for _, tiles := range [][]saliency.Amount{regions[:1], regions[1:3], regions[3:]} {
			var mean saliency.Amount
			for n, i := float32(len(tiles)), 0; i < len(tiles); i++ {
				r := tiles[i]
				mean = saliency.Amount{Speed: mean.Speed + r.Speed/n, VX: mean.VX + r.VX/n, VY: mean.VY + r.VY/n, Moving: mean.Moving + r.Moving/n}
			}
			if !near(mean, whole) || whole.Moving < 0.02 {
				t.Errorf("%v: %d regions average to %+v, and the whole is %+v", size, len(tiles), mean, whole)
			}
		}
	}
}

func TestRegionsThatAreTinyMaskedOrStill(t *testing.T) {
	config := withRegions(
		shape.Shape{X: 0.275, Y: 0.5, Width: 1e-4, Height: 1e-4}, // within the left ball
		shape.Shape{X: 0.6, Y: 0.3, Width: 0.3, Height: 0.4},     // the right ball, under the mask
		shape.Shape{Width: 1, Height: 0.1},
		shape.Shape{Width: 0.5, Height: 1}, shape.Shape{Width: 1, Height: 1})
	config.Masks = []saliency.Mask{{Polygon: shape.Polygon{{0.5, 0}, {1, 0}, {1, 1}, {0.5, 1}}}}
	got := newViewer(t, config).watch(render(film(7, ground(1, 0, 0), ball(-0.35, 0, 0.25, 0), ball(0.35, 0, 0, 0.25)))).Regions(nil)
	if tiny := got[0]; tiny.Moving != 1 || math.Abs(float64(tiny.VX)-30) > 4 {
		t.Errorf("a speck on a ball that moves at 30 reads %+v", tiny)
	}
	if got[1] != (saliency.Amount{}) || got[2] != (saliency.Amount{}) {
		t.Errorf("a masked region reads %+v, and a still one %+v", got[1], got[2])
	}
	if !near(got[3], got[4]) {
		t.Errorf("the open half reads %+v, and with the masked half %+v", got[3], got[4])
	}
}

// The ratio is the regions' time over that of the rest of the analysis.
func BenchmarkRegions(b *testing.B) {
	frames := render(scene.Demo(160, 120, 30))
	cells, discs, quarters := withRegions(), withRegions(), withRegions()
	cells.Cells = shape.Cells{Columns: 16, Rows: 16}
	for _, cell := range cells.AllRegions() {
		disc := saliency.Region{Name: cell.Name}
		for corner := range 12 {
			y, x := math.Sincos(float64(corner) * math.Pi / 6)
			disc.Polygon = append(disc.Polygon, shape.Point{0.1 + 0.8*cell.X + 0.1*x, 0.1 + 0.8*cell.Y + 0.1*y})
		}
		discs.Regions = append(discs.Regions, disc)
		quarters.Regions = append(quarters.Regions, saliency.Region{Name: cell.Name, Shape: shape.Shape{X: cell.X / 2, Y: cell.Y / 2, Width: 0.5, Height: 0.5}})
	}
	for name, config := range map[string]saliency.Config{"256-cells": cells, "256-discs": discs, "256-quarters": quarters} {
		b.Run(name, func(b *testing.B) {
			v := newViewer(b, config)
			var points []saliency.Point
			var amounts []saliency.Amount
			var rest, regions []float64
			for i := 0; b.Loop(); i++ {
				frame := frames[max(i%58-29, 29-i%58)] // back and forth
				frame.Time = float64(i) / 30
				if err := v.shrinker.Shrink(&v.grid, frame); err != nil {
					b.Fatal(err)
				}
				began := time.Now()
				v.Next(&v.grid)
				points, _ = v.Sample(points, 10, 1, i), v.Amount()
				between := time.Now()
				amounts = v.Regions(amounts)
				rest, regions = append(rest, between.Sub(began).Seconds()), append(regions, time.Since(between).Seconds())
			}
			slices.Sort(rest)
			slices.Sort(regions)
			b.ReportMetric(1e6*regions[len(regions)/2], "µs-regions")
			b.ReportMetric(regions[len(regions)/2]/rest[len(rest)/2], "ratio")
		})
	}
}
