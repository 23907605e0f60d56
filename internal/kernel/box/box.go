// Package box holds the weights that area-average pixels into cells.
package box

import "math"

// Axis averages the pixels along one axis.
type Axis struct {
	pixels int
	Spans  []Span
	// Widest is the most pixels in a span.
	Widest int
}

// Span is the pixels that one cell covers.
type Span struct {
	First   int
	Weights []int16
}

// Maps reports whether b was made for these numbers.
func (b Axis) Maps(pixels, cells int) bool { return b.pixels == pixels && len(b.Spans) == cells }

// New returns weights that add up to total in every cell. A cell is never
// narrower than a pixel, so enlarging comes out as linear interpolation.
func New(pixels, cells, total int) Axis {
	b := Axis{pixels: pixels, Spans: make([]Span, cells)}
	pitch := float64(pixels) / float64(cells)
	length := max(pitch, 1)
	for cell := range b.Spans {
		centre := float64((float64(cell) + 0.5) * pitch)
		start := min(max(centre-length/2, 0), float64(pixels)-length)
		// Rounding the running sum, not each weight, keeps the total exact.
		upTo := func(pixel int) int {
			return int(math.RoundToEven(float64(total) * min(max((float64(pixel)-start)/length, 0), 1)))
		}
		s := Span{First: int(start)}
		for pixel := s.First; upTo(pixel) < total; pixel++ {
			s.Weights = append(s.Weights, int16(upTo(pixel+1)-upTo(pixel)))
		}
		b.Spans[cell], b.Widest = s, max(b.Widest, len(s.Weights))
	}
	return b
}
