package saliency

import (
	"math/rand/v2"

	"github.com/kinesix/kinesix/internal/plane"
	"github.com/kinesix/kinesix/internal/vec"
)

// sampler draws cells with probability proportional to a map.
//
// The paper lets every cell fire at random and keeps every nth firing. Here the
// map's mass, in reading order, is cut into equal parts, and one cell is drawn
// from each. That has the same distribution and spread, and takes one pass.
type sampler struct {
	rows   []float64 // the mass of each
	source rand.PCG
}

// draw places the points, and returns none if the map has no mass.
func (s *sampler) draw(points []Point, m *plane.Plane, seed, frame uint64) []Point {
	total := 0.0
	s.rows = s.rows[:0]
	for y := range m.Height {
		s.rows = append(s.rows, float64(vec.Sum(m.Row(y))))
		total += s.rows[y]
	}
	if total == 0 {
		return points[:0]
	}

	s.source.Seed(seed, frame)
	random := rand.New(&s.source)
	y, above := 0, 0.0
	for i := range points {
		// A hair under the whole, so that rounding cannot run off the last row.
		target := float64((float64(i) + random.Float64()) / float64(len(points)) * total * (1 - 1e-9))
		for ; above+s.rows[y] <= target; y++ {
			above += s.rows[y]
		}
		points[i].column, points[i].row = find(m.Row(y), target-above), y
	}
	return points
}

// find returns the cell in which a row's running mass passes target.
func find(row []float32, target float64) (x int) {
	for i, mass := range row {
		if mass == 0 {
			continue
		}
		x = i
		if target -= float64(mass); target < 0 {
			break
		}
	}
	return x
}
