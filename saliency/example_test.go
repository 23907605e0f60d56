package saliency_test

import (
	"fmt"
	"image"
	"image/color"
	"log"
	"math"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/saliency"
)

// Ripples that move two pixels to the right between two frames.
func Example() {
	config := configs.Default().Analysis
	shrinker, analyzer := saliency.NewShrinker(config), saliency.NewAnalyzer(config)
	var frame picture.Frame
	var grid saliency.Grid

	for i := range 2 {
		img := image.NewGray(image.Rect(0, 0, 160, 120))
		for y := range 120 {
			for x := range 160 {
				img.SetGray(x, y, color.Gray{Y: uint8(128 + 60*math.Sin(float64(x-2*i)/2) + 60*math.Sin(float64(y)/2))})
			}
		}
		frame.SetImage(img)
		frame.Time = float64(i) / 30
		if err := shrinker.Shrink(&grid, &frame); err != nil {
			log.Fatal(err)
		}
		if !analyzer.Next(&grid).HasMotion() {
			continue
		}
		point := analyzer.Sample(nil, 10, 1, i)[5]
		const scale = 1 // whose pixels are two cells wide
		fmt.Printf("right %.0f, left %.0f\n",
			2*point.Channels[saliency.Right*saliency.Scales+scale], 2*point.Channels[saliency.Left*saliency.Scales+scale])
	}
	// Output: right 2, left 0
}
