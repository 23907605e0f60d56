package filters

import (
	"github.com/kinesix/kinesix/internal/kernel/dense"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// WideBank applies a Bank in single precision on the processor's vectors. That is many times
// faster for a bank with 16 outputs or more.
type WideBank struct {
	inputs          int
	weights, offset []float32
}

// Wide returns the bank in that form.
func (b *Bank) Wide() *WideBank {
	w := &WideBank{b.Inputs(), dense.Convert[float32](b.weights.RawMatrix().Data), make([]float32, b.Outputs())}
	b.Apply(w.offset, make([]float32, b.Inputs()))
	return w
}

// Apply is like the Bank's.
func (w *WideBank) Apply(dst, inputs []float32) {
	vec.Convolve(dst[:len(w.offset)], w.weights, len(w.offset), inputs[:w.inputs])
	vec.Combine(dst, dst, w.offset, 1, 1)
}
