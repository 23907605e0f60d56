package main

import (
	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func patchKernels() {
	const parameters = "sums *[5]float32, starts []int32, weights [][8]float32, mask, a, b, c, d []float32"
	twin("sumPatches", parameters, "starts", func(k *kernel) {
		w, starts, weights, start := avx2, k.slice("starts", 4), base("weights"), asm.GP64()
		at := func(name string) op.Mem { return op.Mem{Base: base(name), Index: start, Scale: 4} }
		mask, inputs := at("mask"), []op.Mem{at("a"), at("b"), at("c"), at("d")}
		var parts [5]op.Op
		for i := range parts {
			parts[i] = w.constant(0)
		}
		k.loop(1, func() {
			asm.MOVLQSX(starts, start)
			weight := w.mul(w.load(op.Mem{Base: weights}), mask)
			for i, input := range inputs {
				asm.VADDPS(w.mul(weight, input), parts[i], parts[i])
			}
			asm.VADDPS(weight, parts[4], parts[4])
			asm.ADDQ(op.U32(w.bytes()), weights)
		})
		sums := op.Mem{Base: integer("sums")}
		asm.VMOVUPS(totals(parts[0], parts[1], parts[2], parts[3]), sums)
		asm.VMOVSS(totals(parts[4], parts[4], parts[4], parts[4]), sums.Offset(16))
	})
}

// totals adds up the lanes of each of four AVX2 vectors: neighbours first, and halves last.
func totals(a, b, c, d op.Op) op.Op {
	pairs := func(left, right op.Op) reg.VecVirtual {
		result := asm.YMM()
		asm.VHADDPS(right, left, result)
		return result
	}
	halves, result := pairs(pairs(a, b), pairs(c, d)), asm.XMM()
	asm.VEXTRACTF128(op.Imm(1), halves, result)
	asm.VADDPS(result, halves.AsX(), result)
	return result
}
