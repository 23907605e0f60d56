package main

import (
	"math"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
)

// statisticsKernels writes the twins of vec's statistics.go, which explains the
// formulas. They have more constants than AVX2 has registers, so each is loaded
// where it is used.
func statisticsKernels() {
	elementwise("exp", "a", "", func(w width, v values) op.Op { return w.exp(v["a"]) })
	elementwise("tanh", "a", "", func(w width, v values) op.Op {
		e, one := w.exp(w.mul(w.abs(v["a"]), w.constant(-2))), w.constant(1)
		return w.apply(asm.VORPS, w.div(w.sub(one, e), w.add(one, e)), w.and(v["a"], w.bits(1<<31)))
	})
	elementwise("logCosh", "a", "", func(w width, v values) op.Op {
		size := w.abs(v["a"])
		e := w.exp(w.mul(size, w.constant(-2)))
		s := w.div(e, w.add(e, w.constant(2)))
		series := w.polynomial(w.mul(s, s), 2.0/13, 2.0/11, 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2)
		return w.add(size, w.sub(w.mul(s, series), w.constant(math.Ln2)))
	})
	twin("fourDots", "part *[32]float64, a, b []float64, stride int", "a", fourDots)
}

func (w width) abs(x op.Op) op.Op { return w.and(x, w.bits(1<<31-1)) }

func (w width) polynomial(x op.Op, coefficients ...float32) op.Op {
	sum := w.constant(coefficients[0])
	for _, c := range coefficients[1:] {
		sum = w.add(w.mul(sum, x), w.constant(c))
	}
	return sum
}

func (w width) exp(x op.Op) op.Op {
	x = w.min(w.max(x, w.constant(-86)), w.constant(86))
	rounder := w.constant(0x1.8p23)
	shifted := w.add(w.mul(x, w.constant(math.Log2E)), rounder)
	rest := w.sub(x, w.mul(w.sub(shifted, rounder), w.constant(math.Ln2)))
	power := w.polynomial(rest, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 0.5, 1, 1)
	return w.apply(asm.VPADDD, power, w.apply(asm.VPSLLD, op.Imm(23), shifted))
}

func fourDots(k *kernel) {
	const step, stepBytes = 8, 64
	part, a, stride := op.Mem{Base: integer("part")}, k.slice("a", 8), integer("stride")
	rows := []op.Mem{k.slice("b", 8)}
	for i := range 3 {
		rows = append(rows, op.Mem{Base: address(op.Mem{Base: rows[i].Base, Index: stride, Scale: 8}), Index: k.index, Scale: 8})
	}
	k.widest(func(w width) {
		partial := map[int]op.Op{} // by offset into part
		for at := 0; at < len(rows)*stepBytes; at += w.bytes() {
			partial[at] = w.load(part.Offset(at))
		}
		k.loop(step, func() {
			for at := 0; at < stepBytes; at += w.bytes() {
				x := w.load(a.Offset(at))
				for i, row := range rows {
					sum := partial[i*stepBytes+at]
					asm.VADDPD(w.apply(asm.VMULPD, row.Offset(at), x), sum, sum)
				}
			}
		})
		for at := 0; at < len(rows)*stepBytes; at += w.bytes() {
			asm.VMOVUPS(partial[at], part.Offset(at))
		}
	})
}
