package saliency

import (
	"math/rand/v2"

	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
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
	var at cursor
	for i := range points {
		// A hair under the whole, so that rounding cannot run off the last row.
		target := float64((float64(i) + random.Float64()) / float64(len(points)) * total * (1 - 1e-9))
		for at.above+s.rows[at.row] <= target {
			at = cursor{row: at.row + 1, above: at.above + s.rows[at.row]}
		}
		at.advance(m.Row(at.row), target-at.above)
		points[i].column, points[i].row = at.column, at.row
	}
	return points
}

// cursor is a place in a map, read in order.
type cursor struct {
	row, column int
	above       float64 // the mass of the rows before
	next        int     // the first cell of the row that is not in passed
	passed      float64
}

// advance moves to the cell in which the row's running mass passes target. It never
// stops on a cell without mass.
func (c *cursor) advance(row []float32, target float64) {
	for ; c.next < len(row) && c.passed <= target; c.next++ {
		if mass := row[c.next]; mass > 0 {
			c.column, c.passed = c.next, c.passed+float64(mass)
		}
	}
}
