package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// width is the number of float32 values in a vector. Its methods emit
// instructions and return the register with the result, so that formulas nest.
type width int

const (
	avx2   width = 8
	avx512 width = 16
)

func (w width) bytes() int { return 4 * int(w) }

func (w width) register() VecVirtual {
	if w == avx512 {
		return ZMM()
	}
	return YMM()
}

// apply emits an instruction whose last operand is a new register.
func (w width) apply(instruction func(...Op), operands ...Op) Op {
	result := w.register()
	instruction(append(operands, result)...)
	return result
}

func (w width) load(m Mem) Op      { return w.apply(VMOVUPS, m) }
func (w width) broadcast(m Mem) Op { return w.apply(VBROADCASTSS, m) }
func (w width) add(a, b Op) Op     { return w.apply(VADDPS, b, a) }
func (w width) sub(a, b Op) Op     { return w.apply(VSUBPS, b, a) }
func (w width) mul(a, b Op) Op     { return w.apply(VMULPS, b, a) }
func (w width) div(a, b Op) Op     { return w.apply(VDIVPS, b, a) }
func (w width) and(a, b Op) Op     { return w.apply(VANDPS, b, a) }

// min and max return b when the two are equal or either is NaN.
func (w width) min(a, b Op) Op { return w.apply(VMINPS, b, a) }
func (w width) max(a, b Op) Op { return w.apply(VMAXPS, b, a) }

func (w width) lerp(a, b, fraction Op) Op { return w.add(a, w.mul(w.sub(b, a), fraction)) }

func (w width) constant(x float32) Op { return w.bits(math.Float32bits(x)) }

var constants = map[uint32]Mem{}

func (w width) bits(pattern uint32) Op {
	if _, ok := constants[pattern]; !ok {
		constants[pattern] = ConstData(fmt.Sprintf("bits%08x", pattern), U32(pattern))
	}
	return w.broadcast(constants[pattern])
}

// transpose turns four AVX2 vectors, of which number k holds the four values of
// item k and then those of item k+4, into one vector for each of the values.
func transpose(items [4]Op) [4]Op {
	w := avx2
	low01, high01 := w.apply(VUNPCKLPS, items[1], items[0]), w.apply(VUNPCKHPS, items[1], items[0])
	low23, high23 := w.apply(VUNPCKLPS, items[3], items[2]), w.apply(VUNPCKHPS, items[3], items[2])
	return [4]Op{
		w.apply(VUNPCKLPD, low23, low01), w.apply(VUNPCKHPD, low23, low01),
		w.apply(VUNPCKLPD, high23, high01), w.apply(VUNPCKHPD, high23, high01),
	}
}
