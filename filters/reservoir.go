package filters

import "math/rand/v2"

// reservoir is Vitter's algorithm R. It grows by chunks: one growing slice would take
// three times the memory, in copies left behind.
type reservoir struct {
	width, capacity, size int
	chunks                [][]float32
	random                *rand.Rand
}

func (r *reservoir) add(values []float32, seen int64) {
	for len(values) > 0 && r.size < r.capacity {
		if r.size%chunkSamples == 0 {
			r.chunks = append(r.chunks, make([]float32, min(chunkSamples, r.capacity-r.size)*r.width))
		}
		n := copy(r.from(r.size), values)
		values, r.size, seen = values[n:], r.size+n/r.width, seen+int64(n/r.width)
	}
	for ; len(values) > 0; values = values[r.width:] {
		seen++
		if slot := r.random.Int64N(seen); slot < int64(r.capacity) {
			copy(r.from(int(slot)), values[:r.width])
		}
	}
}

// from returns the values from a sample to the end of its chunk.
func (r *reservoir) from(sample int) []float32 {
	return r.chunks[sample/chunkSamples][sample%chunkSamples*r.width:]
}

func (r *reservoir) Dims() (samples, dims int) { return r.size, r.width }

func (r *reservoir) Block(dst []float32, first int) {
	for len(dst) > 0 {
		n := copy(dst, r.from(first))
		dst, first = dst[n:], first+n/r.width
	}
}

// outputs returns each of the bank's outputs over every stride-th sample.
func (r *reservoir) outputs(bank *Bank, stride int) [][]float64 {
	outputs, features := make([][]float64, bank.Outputs()), make([]float32, bank.Outputs())
	for j := range outputs {
		outputs[j] = make([]float64, r.size/stride)
	}
	for i := range r.size / stride {
		bank.Apply(features, r.from(i * stride)[:r.width])
		for j, feature := range features {
			outputs[j][i] = float64(feature)
		}
	}
	return outputs
}
