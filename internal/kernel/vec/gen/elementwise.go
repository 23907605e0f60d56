package main

import (
	"strings"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
)

// values holds a formula's operands by their parameter names.
type values map[string]op.Op

// formula emits the body of a loop, and returns the vector with its result.
type formula func(w width, v values) op.Op

// elementwise writes a twin whose dst[i] depends on element i of each input.
// The parameters are named in comma-separated lists.
func elementwise(name, inputs, scalars string, f formula) {
	parameters := "dst, " + inputs + " []float32"
	if scalars != "" {
		parameters += ", " + scalars + " float32"
	}
	twin(name, parameters, "dst", func(k *kernel) {
		at := map[string]op.Mem{}
		for _, slice := range names("dst, " + inputs) {
			at[slice] = k.slice(slice, 4)
		}
		k.widest(func(w width) {
			v := values{}
			for _, scalar := range names(scalars) {
				v[scalar] = w.broadcast(argument(scalar))
			}
			k.loop(int(w), func() {
				for _, input := range names(inputs) {
					v[input] = w.load(at[input])
				}
				asm.VMOVUPS(f(w, v), at["dst"])
			})
		})
	})
}

func names(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func elementwiseKernels() {
	translate("../elementwise.go")
	translate("../motion.go")
	elementwise("peaks", "centre, left, above, right, below", "floor", peaks)
	twin("firstAbove", "a []float32, floor float32", "a", firstAbove)
}

// firstAbove stops at the first vector that holds such a value.
func firstAbove(k *kernel) {
	const w, less = avx2, 1
	a, floor, found := k.slice("a", 4), w.broadcast(argument("floor")), k.label()
	k.loop(int(w), func() {
		above := w.apply(asm.VCMPPS, op.Imm(less), a, floor)
		asm.VTESTPS(above, above)
		asm.JNZ(op.LabelRef(found))
	})
	asm.Label(found)
}

func peaks(w width, v values) op.Op {
	const less, lessOrEqual = 1, 2
	one := w.constant(1)
	before := w.max(w.max(v["left"], v["above"]), v["floor"])
	after := w.max(v["right"], v["below"])
	if w == avx2 {
		rises := w.apply(asm.VCMPPS, op.Imm(less), v["centre"], before)
		holds := w.apply(asm.VCMPPS, op.Imm(lessOrEqual), v["centre"], after)
		return w.and(w.and(rises, holds), one)
	}
	rises, both, result := asm.K(), asm.K(), w.register()
	asm.VCMPPS(op.Imm(less), v["centre"], before, rises)
	asm.VCMPPS(op.Imm(lessOrEqual), v["centre"], after, rises, both)
	asm.VMOVUPS_Z(one, both, result)
	return result
}
