package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
)

// drawMasks sets every cell that a mask touches to 0.
func drawMasks(open *plane.Plane, masks []Mask) {
	for _, mask := range masks {
		cover := mask.Cover(open.Width, open.Height)
		for y := cover.Bounds.Min.Y; y < cover.Bounds.Max.Y; y++ {
			for i, share := range cover.Row(y) {
				if share > 0 {
					open.Row(y)[cover.Bounds.Min.X+i] = 0
				}
			}
		}
	}
}
