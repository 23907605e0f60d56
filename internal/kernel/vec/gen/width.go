package main

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// width is the number of float32 values in a vector. Its methods emit
// instructions and return the register with the result, so that formulas nest.
type width int

const (
	avx2   width = 8
	avx512 width = 16
)

func (w width) bytes() int { return 4 * int(w) }

func (w width) register() reg.VecVirtual {
	if w == avx512 {
		return asm.ZMM()
	}
	return asm.YMM()
}

// apply emits an instruction whose last operand is a new register.
func (w width) apply(instruction func(...op.Op), operands ...op.Op) op.Op {
	result := w.register()
	instruction(append(operands, result)...)
	return result
}

func (w width) load(m op.Mem) op.Op      { return w.apply(asm.VMOVUPS, m) }
func (w width) broadcast(m op.Mem) op.Op { return w.apply(asm.VBROADCASTSS, m) }
func (w width) add(a, b op.Op) op.Op     { return w.apply(asm.VADDPS, b, a) }
func (w width) sub(a, b op.Op) op.Op     { return w.apply(asm.VSUBPS, b, a) }
func (w width) mul(a, b op.Op) op.Op     { return w.apply(asm.VMULPS, b, a) }
func (w width) div(a, b op.Op) op.Op     { return w.apply(asm.VDIVPS, b, a) }
func (w width) and(a, b op.Op) op.Op     { return w.apply(asm.VANDPS, b, a) }

// min and max return b when the two are equal or either is NaN.
func (w width) min(a, b op.Op) op.Op { return w.apply(asm.VMINPS, b, a) }
func (w width) max(a, b op.Op) op.Op { return w.apply(asm.VMAXPS, b, a) }

func (w width) lerp(a, b, fraction op.Op) op.Op { return w.add(a, w.mul(w.sub(b, a), fraction)) }

func (w width) constant(x float32) op.Op { return w.bits(math.Float32bits(x)) }

var constants = map[uint32]op.Mem{}

func (w width) bits(pattern uint32) op.Op {
	if _, ok := constants[pattern]; !ok {
		constants[pattern] = asm.ConstData(fmt.Sprintf("bits%08x", pattern), op.U32(pattern))
	}
	return w.broadcast(constants[pattern])
}

// transpose turns four AVX2 vectors, of which number k holds the four values of
// item k and then those of item k+4, into one vector for each of the values.
func transpose(items [4]op.Op) [4]op.Op {
	w := avx2
	low01, high01 := w.apply(asm.VUNPCKLPS, items[1], items[0]), w.apply(asm.VUNPCKHPS, items[1], items[0])
	low23, high23 := w.apply(asm.VUNPCKLPS, items[3], items[2]), w.apply(asm.VUNPCKHPS, items[3], items[2])
	return [4]op.Op{
		w.apply(asm.VUNPCKLPD, low23, low01), w.apply(asm.VUNPCKHPD, low23, low01),
		w.apply(asm.VUNPCKLPD, high23, high01), w.apply(asm.VUNPCKHPD, high23, high01),
	}
}
