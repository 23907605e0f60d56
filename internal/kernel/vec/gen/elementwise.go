package main

import (
	"strings"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
)

// values holds a formula's operands by their parameter names.
type values map[string]op.Op

// formula emits what a loop needs once, and returns the loop's body, which gives
// one vector for each output.
type formula func(w width) func(v values) []op.Op

// elementwise writes a twin whose element i depends on element i of each input.
// The parameters are named in comma-separated lists.
func elementwise(name, outputs, inputs, scalars string, f formula) {
	parameters := outputs + ", " + inputs + " []float32"
	if scalars != "" {
		parameters += ", " + scalars + " float32"
	}
	twin(name, parameters, names(outputs)[0], func(k *kernel) {
		at := map[string]op.Mem{}
		for _, slice := range names(outputs + ", " + inputs) {
			at[slice] = k.slice(slice, 4)
		}
		k.widest(func(w width) {
			v := values{}
			for _, scalar := range names(scalars) {
				v[scalar] = w.broadcast(argument(scalar))
			}
			body := f(w)
			k.loop(int(w), func() {
				for _, input := range names(inputs) {
					v[input] = w.load(at[input])
				}
				for i, result := range body(v) {
					asm.VMOVUPS(result, at[names(outputs)[i]])
				}
			})
		})
	})
}

func names(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

// simply is a formula with one output and nothing to prepare.
func simply(f func(w width, v values) op.Op) formula {
	return func(w width) func(values) []op.Op {
		return func(v values) []op.Op { return []op.Op{f(w, v)} }
	}
}

func elementwiseKernels() {
	translate("../elementwise.go")
	translate("../motion.go")
	elementwise("peaks", "dst", "centre, left, above, right, below", "floor", peaks)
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

func peaks(w width) func(values) []op.Op {
	const less, lessOrEqual = 1, 2
	one := w.constant(1)
	return func(v values) []op.Op {
		before := w.max(w.max(v["left"], v["above"]), v["floor"])
		after := w.max(v["right"], v["below"])
		if w == avx2 {
			rises := w.apply(asm.VCMPPS, op.Imm(less), v["centre"], before)
			holds := w.apply(asm.VCMPPS, op.Imm(lessOrEqual), v["centre"], after)
			return []op.Op{w.and(w.and(rises, holds), one)}
		}
		rises, both, result := asm.K(), asm.K(), w.register()
		asm.VCMPPS(op.Imm(less), v["centre"], before, rises)
		asm.VCMPPS(op.Imm(lessOrEqual), v["centre"], after, rises, both)
		asm.VMOVUPS_Z(one, both, result)
		return []op.Op{result}
	}
}
