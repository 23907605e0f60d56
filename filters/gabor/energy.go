package gabor

import (
	"slices"

	"github.com/kinesix/kinesix/filters/patch"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// Energy returns the square of the picture's convolution with filter i, as in the
// paper's figure 15. It covers the places where the filter lies wholly inside the
// picture, row by row, so each side is Size-1 shorter. The picture must be no smaller
// than the filter.
func (f Filters) Energy(i int, m *patch.Image) (energy []float32, width, height int) {
	width, height = m.Width-f.Size+1, m.Height-f.Size+1
	pixels, taps := m.Values(), slices.Clone(f.At(i))
	slices.Reverse(taps)

	energy = make([]float32, width*height)
	part := make([]float32, width)
	for y := range height {
		row := energy[y*width:][:width]
		for j := range f.Size {
			vec.Convolve(part, pixels[(y+j)*m.Width:], 1, taps[j*f.Size:][:f.Size])
			vec.Combine(row, row, part, 1, 1)
		}
		vec.Mul(row, row, row)
	}
	return energy, width, height
}
