package main

import (
	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func pixelKernels() {
	twin("sumRows", "dst []int16, src []byte, stride int, weights []int16", "dst", sumRows)
	twin("sumPixels", "a, b, c []float32, src []int16, starts []int32, weights [][2]int16, mix *[9]float32, pairs int", "a", sumPixels)
}

func sumRows(k *kernel) {
	dst, src, stride := k.slice("dst", 2), k.slice("src", 1), integer("stride")
	k.widest(func(w width) {
		words := 2 * int(w)
		for _, count := range []int{4, 1} {
			k.loop(count*words, func() {
				sums := make([]op.Op, count)
				for i := range sums {
					sums[i] = w.bits(0)
				}
				from, weights := op.Mem{Base: address(src)}, op.Mem{Base: base("weights")}
				k.repeat(asm.Load(asm.Param("weights").Len(), asm.GP64()), func() {
					weight := w.apply(asm.VPBROADCASTW, weights)
					for i, sum := range sums {
						asm.VPADDW(w.apply(asm.VPMULLW, weight, w.apply(asm.VPMOVZXBW, from.Offset(i*words))), sum, sum)
					}
					asm.ADDQ(stride, from.Base)
					asm.ADDQ(op.Imm(2), weights.Base)
				})
				for i, sum := range sums {
					asm.VMOVUPS(sum, dst.Offset(i*w.bytes()))
				}
			})
		}
	})
}

func sumPixels(k *kernel) {
	// Puts each value of a pair's first pixel beside the same value of its second.
	order := asm.ConstData("pairOrder", op.String("\x00\x01\x06\x07\x02\x03\x08\x09\x04\x05\x0a\x0b\xff\xff\xff\xff"))
	w, pairUp := avx2, asm.YMM()
	asm.VBROADCASTI128(order, pairUp)

	k.loop(int(w), func() {
		var starts [8]reg.Register
		at := k.slice("starts", 4)
		for i := range starts {
			starts[i] = asm.GP64()
			asm.MOVLQZX(at.Offset(4*i), starts[i])
		}
		sums := [4]op.Op{w.bits(0), w.bits(0), w.bits(0), w.bits(0)}
		src, weights := base("src"), op.Mem{Base: address(k.slice("weights", 4))}
		k.repeat(integer("pairs"), func() {
			all := w.load(weights)
			for i, sum := range sums {
				pair := asm.YMM()
				asm.VMOVDQU(op.Mem{Base: src, Index: starts[i], Scale: 2}, pair.AsX())
				asm.VINSERTI128(op.Imm(1), op.Mem{Base: src, Index: starts[i+4], Scale: 2}, pair, pair)
				weight := w.apply(asm.VPSHUFD, op.Imm(uint64(i)*0b01_01_01_01), all)
				asm.VPADDD(w.apply(asm.VPMADDWD, weight, w.apply(asm.VPSHUFB, pairUp, pair)), sum, sum)
			}
			asm.ADDQ(op.Imm(12), src)
			asm.LEAQ(op.Mem{Base: weights.Base, Index: k.length, Scale: 4}, weights.Base)
		})

		value := transpose(sums)
		x, y, z := w.apply(asm.VCVTDQ2PS, value[0]), w.apply(asm.VCVTDQ2PS, value[1]), w.apply(asm.VCVTDQ2PS, value[2])
		mix := op.Mem{Base: integer("mix")}
		for row, output := range []string{"a", "b", "c"} {
			times := func(column int, v op.Op) op.Op { return w.mul(w.broadcast(mix.Offset(12*row+4*column)), v) }
			asm.VMOVUPS(w.add(w.add(times(0, x), times(1, y)), times(2, z)), k.slice(output, 4))
		}
	})
}
