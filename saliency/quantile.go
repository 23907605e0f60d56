package saliency

import (
	"math"

	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// The histogram has four bins to an octave, from 2^-48 to 2^16.
const (
	binShift = 21
	firstBin = (127 - 48) << (23 - binShift)
	bins     = 64 << (23 - binShift)
)

// histogram finds quantiles of values from 0 up, to within a few percent. Sorting would cost
// more than all that they are used for.
type histogram [bins]float32

func (h *histogram) add(value, weight float32) {
	bin := int(int32(math.Float32bits(value))>>binShift) - firstBin
	h[min(max(bin, 0), bins-1)] += weight
}

// quantile returns the value below which lies the given share of the weight.
func (h *histogram) quantile(share float32) float32 {
	left := float32(share * vec.Sum(h[:]))
	for bin, weight := range h {
		if weight > left {
			return math.Float32frombits(uint32(firstBin+bin)<<binShift + uint32(left/weight*(1<<binShift)))
		}
		left -= weight
	}
	return 0
}

func quantile(values, weights []float32, share float32) float32 {
	var h histogram
	for i, value := range values {
		h.add(value, weights[i])
	}
	return h.quantile(share)
}
