package saliency

import "math"

// box holds the weights that average the pixels along one axis into cells.
type box struct {
	pixels int
	spans  []span
	widest int
}

// span is the pixels that one cell covers.
type span struct {
	first   int
	weights []int16
}

func (b box) maps(pixels, cells int) bool { return b.pixels == pixels && len(b.spans) == cells }

// newBox returns weights that add up to total in every cell. A cell is never
// narrower than a pixel, so enlarging comes out as linear interpolation.
func newBox(pixels, cells, total int) box {
	b := box{pixels: pixels, spans: make([]span, cells)}
	pitch := float64(pixels) / float64(cells)
	length := max(pitch, 1)
	for cell := range b.spans {
		centre := float64((float64(cell) + 0.5) * pitch)
		start := min(max(centre-length/2, 0), float64(pixels)-length)
		// Rounding the running sum, not each weight, keeps the total exact.
		upTo := func(pixel int) int {
			return int(math.RoundToEven(float64(total) * min(max((float64(pixel)-start)/length, 0), 1)))
		}
		s := span{first: int(start)}
		for pixel := s.first; upTo(pixel) < total; pixel++ {
			s.weights = append(s.weights, int16(upTo(pixel+1)-upTo(pixel)))
		}
		b.spans[cell], b.widest = s, max(b.widest, len(s.weights))
	}
	return b
}
