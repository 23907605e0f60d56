package motioncontext

import (
	"math"

	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// boxes is how many boxes lie side by side around a point, across and down.
const boxes = 2

// kind is one of the three histograms around a point. Its values go by step, latest first,
// then by row of boxes, by box and by layer.
type kind struct {
	name string
	// It counts so many layers from the first on, in boxes of side x side blocks.
	first, layers, side int
	// faint is the mean strength below which a histogram fades to zero. Without it,
	// normalising would blow noise up to the size of real motion.
	faint float32
}

var kinds = [...]kind{
	{name: "velocity", first: velocity * directions, layers: directions, side: 2, faint: 0.02},
	{name: "boundaries", first: gradientOfVX * directions, layers: 2 * directions, side: 2, faint: 0.03},
	{name: "edges", first: gradientOfLuminance * directions, layers: directions, side: 1, faint: 0.004},
}

func (k kind) len() int { return steps * boxes * boxes * k.layers }

// Histograms are the three kinds around one point. The zero value is ready to be filled.
type Histograms [len(kinds)][]float32

// Around fills dst for a point, given in shares of the picture's width and height. A frame
// must have been added since the last Reset.
func (h *History) Around(dst *Histograms, x, y float32) {
	x, y = x*float32(h.vx.Width)/float32(h.block), y*float32(h.vx.Height)/float32(h.block)
	for i, k := range kinds {
		if dst[i] == nil {
			dst[i] = make([]float32, k.len())
		}
		values, reach := dst[i], float64(boxes*k.side)/2
		clear(values)
		left, top := int(math.Round(float64(x)-reach)), int(math.Round(float64(y)-reach))
		for step := range steps {
			sums := h.sums[(h.tick-step*ticksPerStep)%len(h.sums)][k.first*h.rows*h.stride:]
			for row := max(top, 0); row < min(top+boxes*k.side, h.rows); row++ {
				for column := max(left, 0); column < min(left+boxes*k.side, h.columns); column++ {
					box := (step*boxes+(row-top)/k.side)*boxes + (column-left)/k.side
					addStrided(values[box*k.layers:][:k.layers], sums[row*h.stride+column:], h.rows*h.stride)
				}
			}
		}
		cells := float32(ticksPerStep * k.side * k.side * h.block * h.block * len(values))
		scale := 1 / (vec.Sum(values) + float32(k.faint*cells))
		for j, v := range values {
			values[j] = vec.Sqrt(v * scale)
		}
	}
}

func addStrided(dst, src []float32, stride int) {
	for i := range dst {
		dst[i] += src[i*stride]
	}
}

// mirrored returns the histogram that the picture's mirror image would give.
func (k kind) mirrored(values []float32) []float32 {
	out := make([]float32, len(values))
	for i, v := range values {
		box, layer := i/k.layers, i%k.layers
		box += boxes - 1 - 2*(box%boxes)
		turn := directions / 2 // left and right change places
		if (k.first+layer)/directions == gradientOfVX {
			turn = 0 // vx changes sign as well, so up and down do
		}
		direction := layer % directions
		out[box*k.layers+layer-direction+(turn-direction+directions)%directions] = v
	}
	return out
}
