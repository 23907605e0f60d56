package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// statisticsKernels writes the twins of vec's statistics.go, which explains the
// formulas. They have more constants than AVX2 has registers, so each is loaded
// where it is used.
func statisticsKernels() {
	elementwise("exp", "dst", "a", "", simply(func(w width, v values) Op { return w.exp(v["a"]) }))
	elementwise("tanh", "dst", "a", "", simply(func(w width, v values) Op {
		e, one := w.exp(w.mul(w.abs(v["a"]), w.constant(-2))), w.constant(1)
		return w.apply(VORPS, w.div(w.sub(one, e), w.add(one, e)), w.and(v["a"], w.bits(1<<31)))
	}))
	elementwise("logCosh", "dst", "a", "", simply(func(w width, v values) Op {
		size := w.abs(v["a"])
		e := w.exp(w.mul(size, w.constant(-2)))
		s := w.div(e, w.add(e, w.constant(2)))
		series := w.polynomial(w.mul(s, s), 2.0/13, 2.0/11, 2.0/9, 2.0/7, 2.0/5, 2.0/3, 2)
		return w.add(size, w.sub(w.mul(s, series), w.constant(math.Ln2)))
	}))
	twin("dot64", "part *[32]float64, a, b []float64", "a", dot64)
}

func (w width) abs(x Op) Op { return w.and(x, w.bits(1<<31-1)) }

func (w width) polynomial(x Op, coefficients ...float32) Op {
	sum := w.constant(coefficients[0])
	for _, c := range coefficients[1:] {
		sum = w.add(w.mul(sum, x), w.constant(c))
	}
	return sum
}

func (w width) exp(x Op) Op {
	x = w.min(w.max(x, w.constant(-86)), w.constant(86))
	rounder := w.constant(0x1.8p23)
	shifted := w.add(w.mul(x, w.constant(math.Log2E)), rounder)
	rest := w.sub(x, w.mul(w.sub(shifted, rounder), w.constant(math.Ln2)))
	power := w.polynomial(rest, 1.0/720, 1.0/120, 1.0/24, 1.0/6, 0.5, 1, 1)
	return w.apply(VPADDD, power, w.apply(VPSLLD, Imm(23), shifted))
}

func dot64(k *kernel) {
	part, a, b := Mem{Base: integer("part")}, k.slice("a", 8), k.slice("b", 8)
	k.widest(func(w width) {
		partial := make([]Op, 8*lanes/w.bytes())
		for i := range partial {
			partial[i] = w.load(part.Offset(i * w.bytes()))
		}
		k.loop(lanes, func() {
			for i, p := range partial {
				VADDPD(w.apply(VMULPD, b.Offset(i*w.bytes()), w.load(a.Offset(i*w.bytes()))), p, p)
			}
		})
		for i, p := range partial {
			VMOVUPS(p, part.Offset(i*w.bytes()))
		}
	})
}
