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
	m := a.saliencyMap()
	dst.Reset(m.Width, m.Height, 1)
	peak := max(vec.Largest(m.Pix), tiny*tiny*tiny)
	for y := range m.Height {
		vec.Ratio(dst.Values[y*m.Width:][:m.Width], m.Row(y), m.Row(y), 0, 0, peak)
	}
}

// Motion fills dst with the 24 channels that a point in each cell would have. They
// are 0 in a frame without a usable predecessor.
func (a *Analyzer) Motion(dst *Map) {
	grid := a.scene.previous[0]
	dst.Reset(grid.Width, grid.Height, Channels)
	a.scene.expect(grid.Width * grid.Height)
	for y := range grid.Height {
		for x := range grid.Width {
			a.scene.channels((*[Channels]float32)(dst.At(x, y)), x, y)
		}
	}
}
