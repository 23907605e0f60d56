package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// reichardt is the paper's motion model: for each direction d, a pyramid of the
// rectified opponent products cur(x) prev(x-d) - prev(x) cur(x-d).
type reichardt [Directions]plane.Pyramid

var steps = [Directions]struct{ dx, dy int }{Right: {1, 0}, Up: {0, -1}, Left: {-1, 0}, Down: {0, 1}}

func newReichardt(like plane.Pyramid) *reichardt {
	return &reichardt{like.Like(), like.Like(), like.Like(), like.Like()}
}

func (r *reichardt) measure(previous, current plane.Pyramid, gain float32) {
	for level, cur := range current {
		prev := previous[level]
		for direction, d := range steps {
			response := r[direction][level].Pix
			vec.Products(response, cur.Pix, prev.Shifted(-d.dx, -d.dy), prev.Pix, cur.Shifted(-d.dx, -d.dy), -1)
			vec.Rectify(response, response, gain)
		}
	}
}

func (r *reichardt) channels(dst *[Channels]float32, scaler *plane.Scaler, x, y int) {
	for direction, responses := range r {
		sixContrasts(dst[direction*Scales:], scaler, responses, x, y)
	}
}

// sixContrasts gives iLab's six scales of a feature at one point, finest first:
// |centre - surround| for centre levels 0, 1 and 2, and surrounds 3 and 4 levels
// coarser.
func sixContrasts(dst []float32, scaler *plane.Scaler, feature plane.Pyramid, x, y int) {
	for centre := range 3 {
		value := scaler.At(feature, centre, x, y)
		for i := range 2 {
			difference := value - scaler.At(feature, centre+3+i, x, y)
			dst[2*centre+i] = max(difference, -difference)
		}
	}
}
