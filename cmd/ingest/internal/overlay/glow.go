package overlay

import (
	"image"
	"math"

	"github.com/kinesix/kinesix/saliency"
)

// mostTinted is the largest share of a picture that glows. A flat map, as the paper's model
// gives, would otherwise wash all of it yellow.
const mostTinted = 0.15

// glow tints each pixel by the saliency of its cell. A map is scaled to its own peak, so
// something stands out even in a still frame; there the glow is faint.
func glow(dst *image.RGBA, m *saliency.Map, still bool) {
	strongest := 150.0 // of 256
	if still {
		strongest /= 3
	}
	tint, floor := [3]int{255, 210, 0}, glowFloor(m.Values)
	width, height := dst.Rect.Dx(), dst.Rect.Dy()
	for row := range m.Height {
		for column, value := range m.Values[row*m.Width:][:m.Width] {
			if value <= floor {
				continue
			}
			alpha := int(strongest * math.Sqrt(float64((value-floor)/(1-floor))))
			for y := row * height / m.Height; y < (row+1)*height/m.Height; y++ {
				for x := column * width / m.Width; x < (column+1)*width/m.Width; x++ {
					pixel := dst.Pix[y*dst.Stride+4*x:][:3]
					for i, old := range pixel {
						pixel[i] = byte(int(old) + (tint[i]-int(old))*alpha>>8)
					}
				}
			}
		}
	}
}

// glowFloor returns the lowest of some levels that no more than mostTinted of the values,
// which run from 0 to 1, exceed.
func glowFloor(values []float32) float32 {
	const levels = 1024
	var counts [levels]int
	for _, value := range values {
		if value >= 1.0/levels {
			counts[min(int(value*levels), levels-1)]++
		}
	}
	level, above := levels-1, 0
	for ; level > 0; level-- {
		if above += counts[level]; float64(above) > mostTinted*float64(len(values)) {
			break
		}
	}
	return float32(level+1) / levels
}
