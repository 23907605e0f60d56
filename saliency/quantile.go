package saliency

import "math"

// The histogram has four bins to an octave, from 2^-48 to 2^16.
const (
	binShift = 21
	firstBin = (127 - 48) << (23 - binShift)
	bins     = 64 << (23 - binShift)
)

// quantile returns the value, to within a few percent, below which lies the given share
// of the weight. It takes one pass, where sorting would cost more than the whole fit.
func quantile(values, weights []float32, share float32) float32 {
	var histogram [bins]float32
	var total float32
	for i, value := range values {
		bin := int(int32(math.Float32bits(value))>>binShift) - firstBin
		histogram[min(max(bin, 0), bins-1)] += weights[i]
		total += weights[i]
	}
	left := share * total
	for bin, weight := range histogram {
		if weight > left {
			return math.Float32frombits(uint32(firstBin+bin)<<binShift + uint32(left/weight*(1<<binShift)))
		}
		left -= weight
	}
	return 0
}
