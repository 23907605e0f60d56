package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func resampleKernels() {
	twin("convolve", "dst, src []float32, step int, taps []float32", "dst", convolve)
	twin("decimate", "dst, src, taps []float32", "dst", decimate)
	twin("stretch", "dst, src []float32, index []int32, fraction []float32", "dst", stretch)
	twin("warp", "dst, x, y, src []float32, stride int, maxX, maxY float32", "dst", warp)
}

func convolve(k *kernel) {
	dst, src, step := k.slice("dst", 4), k.slice("src", 4), integer("step")
	SHLQ(Imm(2), step)
	k.widest(func(w width) {
		// Several sums at once hide the time that an addition takes.
		for _, count := range []int{6, 2, 1} {
			k.loop(count*int(w), func() {
				for i, sum := range weigh(k, w, count, src, step) {
					VMOVUPS(sum, dst.Offset(i*w.bytes()))
				}
			})
		}
	})
}

// weigh filters count vectors from src on with the taps, which lie step bytes apart.
func weigh(k *kernel, w width, count int, src Mem, step Op) []Op {
	sums := make([]Op, count)
	for i := range sums {
		sums[i] = w.bits(1 << 31) // -0, to which adding changes nothing
	}
	from, tap := Mem{Base: address(src)}, Mem{Base: base("taps")}
	k.repeat(Load(Param("taps").Len(), GP64()), func() {
		weight := w.broadcast(tap)
		for i, sum := range sums {
			VADDPS(w.mul(weight, from.Offset(i*w.bytes())), sum, sum)
		}
		ADDQ(step, from.Base)
		ADDQ(Imm(4), tap.Base)
	})
	return sums
}

// decimate filters at every position and keeps the even ones.
func decimate(k *kernel) {
	w, dst, src := avx2, k.slice("dst", 4), k.slice("src", 8)
	for _, count := range []int{4, 1} {
		k.loop(count*int(w), func() {
			sums := weigh(k, w, 2*count, src, Imm(4))
			for i := range count {
				evens := w.apply(VSHUFPS, Imm(0b10_00_10_00), sums[2*i+1], sums[2*i])
				VMOVUPS(w.apply(VPERMPD, Imm(0b11_01_10_00), evens), dst.Offset(i*w.bytes()))
			}
		})
	}
}

// stretch relies on eight outputs lying within eight neighbouring inputs.
func stretch(k *kernel) {
	w, dst, index, fraction := avx2, k.slice("dst", 4), k.slice("index", 4), k.slice("fraction", 4)
	src := base("src")
	k.loop(int(w), func() {
		first := GP64()
		MOVLQZX(index, first)
		from := Mem{Base: src, Index: first, Scale: 4}
		pick := w.apply(VPSUBD, w.broadcast(index), w.load(index))
		VMOVUPS(w.lerp(w.apply(VPERMPS, from, pick), w.apply(VPERMPS, from.Offset(4), pick), fraction), dst)
	})
}

// warp loads each point's two pairs of neighbours by itself, which is faster
// than four gathers.
func warp(k *kernel) {
	w, dst, xs, ys := avx2, k.slice("dst", 4), k.slice("x", 4), k.slice("y", 4)
	top := base("src")
	step, narrow := integer("stride"), XMM()
	bottom := address(Mem{Base: top, Index: step, Scale: 4})
	VMOVQ(step, narrow)
	zero, stride := w.constant(0), w.apply(VPBROADCASTD, narrow)
	maxX, maxY := w.broadcast(argument("maxX")), w.broadcast(argument("maxY"))
	offsets := AllocLocal(w.bytes())

	split := func(at Mem, limit Op) (whole, fraction Op) {
		held := w.min(w.max(w.load(at), zero), limit)
		whole = w.apply(VCVTTPS2DQ, held)
		f := w.sub(held, w.apply(VCVTDQ2PS, whole))
		return whole, w.add(f, w.mul(w.sub(f, w.mul(f, f)), w.sub(w.constant(0.25), w.mul(w.constant(0.5), f))))
	}
	k.loop(int(w), func() {
		column, fx := split(xs, maxX)
		row, fy := split(ys, maxY)
		VMOVUPS(w.apply(VPADDD, column, w.apply(VPMULLD, stride, row)), offsets)

		var points [4]Op
		for i := range points {
			low, high := YMM(), XMM()
			for lane, corners := range []Op{low.AsX(), high} {
				offset := GP64()
				MOVLQZX(offsets.Offset(4*i+16*lane), offset)
				VMOVQ(Mem{Base: top, Index: offset, Scale: 4}, corners)
				VMOVHPS(Mem{Base: bottom, Index: offset, Scale: 4}, corners, corners)
			}
			VINSERTF128(Imm(1), high, low, low)
			points[i] = low
		}
		corner := transpose(points)
		VMOVUPS(w.lerp(w.lerp(corner[0], corner[1], fx), w.lerp(corner[2], corner[3], fx), fy), dst)
	})
}
