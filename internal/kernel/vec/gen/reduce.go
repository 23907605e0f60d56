package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
)

// lanes is vec's number of partial results.
const lanes = 32

// reduction writes a twin that folds a term for each element into partial results.
func reduction(name, inputs string, fold func(...op.Op), term func(w width, at []op.Mem) op.Op) {
	twin(name, fmt.Sprintf("part *[%d]float32, %s []float32", lanes, inputs), "a", func(k *kernel) {
		part := op.Mem{Base: integer("part")}
		var slices []op.Mem
		for _, input := range names(inputs) {
			slices = append(slices, k.slice(input, 4))
		}
		k.widest(func(w width) {
			partial := make([]op.Op, lanes/w)
			for i := range partial {
				partial[i] = w.load(part.Offset(i * w.bytes()))
			}
			k.loop(lanes, func() {
				for i, p := range partial {
					var at []op.Mem
					for _, slice := range slices {
						at = append(at, slice.Offset(i*w.bytes()))
					}
					fold(term(w, at), p, p)
				}
			})
			for i, p := range partial {
				asm.VMOVUPS(p, part.Offset(i*w.bytes()))
			}
		})
	})
}

func reductionKernels() {
	itself := func(_ width, at []op.Mem) op.Op { return at[0] }
	reduction("sum", "a", asm.VADDPS, itself)
	reduction("largest", "a", asm.VMAXPS, itself)
	reduction("dot", "a, b", asm.VADDPS, func(w width, at []op.Mem) op.Op { return w.mul(w.load(at[0]), at[1]) })
}
