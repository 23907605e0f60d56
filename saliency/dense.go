package saliency

import (
	"slices"

	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// Map has Depth values for every cell of the grid, row by row from the top left.
// Its owner reuses it.
type Map struct {
	Width, Height, Depth int
	Values               []float32
}

// Reset sizes the map, keeping its memory.
func (m *Map) Reset(width, height, depth int) {
	n := width * height * depth
	*m = Map{width, height, depth, slices.Grow(m.Values[:0], n)[:n]}
}

// At returns one cell's values.
func (m *Map) At(x, y int) []float32 { return m.Values[(y*m.Width+x)*m.Depth:][:m.Depth] }

// Saliency fills dst with the saliency map, as shares of its peak.
func (a *Analyzer) Saliency(dst *Map) {
	grid := a.scene.filmed
	dst.Reset(grid.Width, grid.Height, 1)
	peak := max(vec.Largest(a.saliencyMap().Pix), tiny*tiny*tiny)
	for y := range grid.Height {
		row := dst.Values[y*grid.Width:][:grid.Width]
		for x := range row {
			row[x] = a.saliencyAt(x, y)
		}
	}
	vec.Ratio(dst.Values, dst.Values, dst.Values, 0, 0, peak)
}

// Motion fills dst with the 24 channels that a point in each cell would have. They
// are 0 in a frame without a usable predecessor.
func (a *Analyzer) Motion(dst *Map) {
	s, grid := a.scene, a.scene.filmed
	dst.Reset(grid.Width, grid.Height, Channels)
	s.expect(grid.Width * grid.Height)
	for y := range grid.Height {
		if s.background.moves || s.movers.any() && vec.Largest(s.movers.moving.Row(y/cellsPerPixel)) > 0 {
			s.tracker.row(dst.Values[y*grid.Width*Channels:], y, s.gain)
		}
		for x := range grid.Width {
			if !s.moves(x, y) {
				s.channels((*[Channels]float32)(dst.At(x, y)), x, y)
			}
		}
	}
}
