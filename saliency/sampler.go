package saliency

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/kinesix/kinesix/internal/kernel/plane"
)

// sampler draws cells with probability proportional to a map.
//
// The paper lets every cell fire at random and keeps every nth firing. Here the map's
// mass is laid in a line and cut into equal parts, and one cell is drawn from each. That
// has the same distribution, and takes one pass. The line goes through the movers one by
// one and then through the rest, so a mover with a fifth of the mass cannot miss ten draws.
type sampler struct {
	line   []run
	mass   []float64 // of each run
	source rand.PCG
}

// lay puts the map in a line, and returns its mass.
func (s *sampler) lay(m *plane.Plane, movers []run) (total float64) {
	s.line = append(s.line[:0], movers...)
	slices.SortFunc(s.line, func(a, b run) int { return cmp.Or(a.blob-b.blob, a.y-b.y, a.left-b.left) })
	for y := range m.Height {
		left := 0
		for ; len(movers) > 0 && movers[0].y == y; movers = movers[1:] {
			s.line, left = append(s.line, run{y: y, left: left, right: movers[0].left}), movers[0].right
		}
		s.line = append(s.line, run{y: y, left: left, right: m.Width})
	}
	s.mass = s.mass[:0]
	for i, r := range s.line {
		s.mass = append(s.mass, float64(r.sum(m)))
		total += s.mass[i]
	}
	return total
}

// draw places the points on the grid, in reading order, from a map of the grid's size or
// half of it. It returns none if the map has no mass.
func (s *sampler) draw(points []Point, m, grid *plane.Plane, movers []run, seed, frame uint64) []Point {
	total := s.lay(m, movers)
	if total == 0 {
		return points[:0]
	}
	s.source.Seed(seed, frame)
	random := rand.New(&s.source)
	var at cursor
	for i := range points {
		// A hair under the whole, so that rounding cannot run off the last row.
		target := float64((float64(i) + random.Float64()) / float64(len(points)) * total * (1 - 1e-9))
		for at.before+s.mass[at.run] <= target {
			at = cursor{run: at.run + 1, before: at.before + s.mass[at.run]}
		}
		r, p := s.line[at.run], &points[i]
		at.advance(r.of(m), target-at.before)
		p.column, p.row = r.left+at.column, r.y
		if m.Width != grid.Width || m.Height != grid.Height {
			p.column = min(cellsPerPixel*p.column+random.IntN(cellsPerPixel), grid.Width-1)
			p.row = min(cellsPerPixel*p.row+random.IntN(cellsPerPixel), grid.Height-1)
		}
	}
	slices.SortFunc(points, func(a, b Point) int { return cmp.Or(a.row-b.row, a.column-b.column) })
	return points
}

// cursor is a place in the line.
type cursor struct {
	run, column int
	before      float64 // the mass of the runs before
	next        int     // the first cell of the run that is not in passed
	passed      float64
}

// advance moves to the cell in which the run's running mass passes target. It never
// stops on a cell without mass.
func (c *cursor) advance(cells []float32, target float64) {
	for ; c.next < len(cells) && c.passed <= target; c.next++ {
		if mass := cells[c.next]; mass > 0 {
			c.column, c.passed = c.next, c.passed+float64(mass)
		}
	}
}
