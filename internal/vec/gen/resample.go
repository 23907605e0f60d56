package main

import (
	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
)

func resampleKernels() {
	twin("convolve", "dst, src []float32, step int, taps []float32", "dst", convolve)
	twin("decimate", "dst, src, taps []float32", "dst", decimate)
	twin("stretch", "dst, src []float32, index []int32, fraction []float32", "dst", stretch)
	twin("warp", "dst, x, y, src []float32, stride int, maxX, maxY float32", "dst", warp)
}

func convolve(k *kernel) {
	dst, src, step := k.slice("dst", 4), k.slice("src", 4), integer("step")
	asm.SHLQ(op.Imm(2), step)
	k.widest(func(w width) {
		// Several sums at once hide the time that an addition takes.
		for _, count := range []int{6, 2, 1} {
			k.loop(count*int(w), func() {
				for i, sum := range weigh(k, w, count, src, step) {
					asm.VMOVUPS(sum, dst.Offset(i*w.bytes()))
				}
			})
		}
	})
}

// weigh filters count vectors from src on with the taps, which lie step bytes apart.
func weigh(k *kernel, w width, count int, src op.Mem, step op.Op) []op.Op {
	sums := make([]op.Op, count)
	for i := range sums {
		sums[i] = w.bits(1 << 31) // -0, to which adding changes nothing
	}
	from, tap := op.Mem{Base: address(src)}, op.Mem{Base: base("taps")}
	k.repeat(asm.Load(asm.Param("taps").Len(), asm.GP64()), func() {
		weight := w.broadcast(tap)
		for i, sum := range sums {
			asm.VADDPS(w.mul(weight, from.Offset(i*w.bytes())), sum, sum)
		}
		asm.ADDQ(step, from.Base)
		asm.ADDQ(op.Imm(4), tap.Base)
	})
	return sums
}

// decimate filters at every position and keeps the even ones.
func decimate(k *kernel) {
	w, dst, src := avx2, k.slice("dst", 4), k.slice("src", 8)
	for _, count := range []int{4, 1} {
		k.loop(count*int(w), func() {
			sums := weigh(k, w, 2*count, src, op.Imm(4))
			for i := range count {
				evens := w.apply(asm.VSHUFPS, op.Imm(0b10_00_10_00), sums[2*i+1], sums[2*i])
				asm.VMOVUPS(w.apply(asm.VPERMPD, op.Imm(0b11_01_10_00), evens), dst.Offset(i*w.bytes()))
			}
		})
	}
}

// stretch relies on eight outputs lying within eight neighbouring inputs.
func stretch(k *kernel) {
	w, dst, index, fraction := avx2, k.slice("dst", 4), k.slice("index", 4), k.slice("fraction", 4)
	src := base("src")
	k.loop(int(w), func() {
		first := asm.GP64()
		asm.MOVLQZX(index, first)
		from := op.Mem{Base: src, Index: first, Scale: 4}
		pick := w.apply(asm.VPSUBD, w.broadcast(index), w.load(index))
		asm.VMOVUPS(w.lerp(w.apply(asm.VPERMPS, from, pick), w.apply(asm.VPERMPS, from.Offset(4), pick), fraction), dst)
	})
}

// warp loads each point's two pairs of neighbours by itself, which is faster
// than four gathers.
func warp(k *kernel) {
	w, dst, xs, ys := avx2, k.slice("dst", 4), k.slice("x", 4), k.slice("y", 4)
	top := base("src")
	step, narrow := integer("stride"), asm.XMM()
	bottom := address(op.Mem{Base: top, Index: step, Scale: 4})
	asm.VMOVQ(step, narrow)
	zero, stride := w.constant(0), w.apply(asm.VPBROADCASTD, narrow)
	maxX, maxY := w.broadcast(argument("maxX")), w.broadcast(argument("maxY"))
	offsets := asm.AllocLocal(w.bytes())

	split := func(at op.Mem, limit op.Op) (whole, fraction op.Op) {
		held := w.min(w.max(w.load(at), zero), limit)
		whole = w.apply(asm.VCVTTPS2DQ, held)
		f := w.sub(held, w.apply(asm.VCVTDQ2PS, whole))
		return whole, w.add(f, w.mul(w.sub(f, w.mul(f, f)), w.sub(w.constant(0.25), w.mul(w.constant(0.5), f))))
	}
	k.loop(int(w), func() {
		column, fx := split(xs, maxX)
		row, fy := split(ys, maxY)
		asm.VMOVUPS(w.apply(asm.VPADDD, column, w.apply(asm.VPMULLD, stride, row)), offsets)

		var points [4]op.Op
		for i := range points {
			low, high := asm.YMM(), asm.XMM()
			for lane, corners := range []op.Op{low.AsX(), high} {
				offset := asm.GP64()
				asm.MOVLQZX(offsets.Offset(4*i+16*lane), offset)
				asm.VMOVQ(op.Mem{Base: top, Index: offset, Scale: 4}, corners)
				asm.VMOVHPS(op.Mem{Base: bottom, Index: offset, Scale: 4}, corners, corners)
			}
			asm.VINSERTF128(op.Imm(1), high, low, low)
			points[i] = low
		}
		corner := transpose(points)
		asm.VMOVUPS(w.lerp(w.lerp(corner[0], corner[1], fx), w.lerp(corner[2], corner[3], fx), fy), dst)
	})
}
