package main

import (
	"math/bits"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func resampleKernels() {
	twin("convolve", "dst, src []float32, step int, taps []float32", "dst", convolve)
	twin("decimate", "dst, src, taps []float32", "dst", decimate)
	twin("mixRows", "dst, src []float32, stride int, index []int32, fraction []float32", "index", mixRows)
	twin("stretch", "dst, src []float32, rows, srcStride int, index []int32, fraction []float32", "index", stretch)
	twin("warp", "dst, x, u, v, src []float32, stride int, y, share, maxX, maxY float32", "dst", warp)
}

func convolve(k *kernel) {
	dst, src, step := k.slice("dst", 4), k.slice("src", 4), integer("step")
	asm.SHLQ(op.Imm(2), step)
	k.when("useAVX512", func() { convolveNeighbours(k, dst, src, step) })
	convolveNeighboursAVX2(k, dst, src, step)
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

// convolveNeighbours does a short filter along a row by shifting registers, as nearly
// every 64-byte load at an odd place straddles two cache lines.
func convolveNeighbours(k *kernel, dst, src op.Mem, step reg.Register) {
	const w, count = avx512, 6
	skip, taps := k.label(), asm.Load(asm.Param("taps").Len(), asm.GP64())
	asm.CMPQ(step, op.Imm(4))
	asm.JNE(op.LabelRef(skip))
	asm.CMPQ(taps, op.Imm(uint64(w)))
	asm.JG(op.LabelRef(skip))

	ramp := asm.GLOBL("ramp", asm.RODATA|asm.NOPTR)
	for i := range int(w) {
		asm.DATA(4*i, op.U32(i))
	}
	one := w.bits(1)
	asm.SUBQ(op.Imm(uint64(w)), k.length) // each turn reads one vector more than it writes
	k.loop(count*int(w), func() {
		inputs, sums := []op.Op{w.load(src)}, make([]op.Op, count)
		for i := range sums {
			inputs, sums[i] = append(inputs, w.load(src.Offset((i+1)*w.bytes()))), w.bits(negativeZero)
		}
		shift, tap, left := w.load(ramp), op.Mem{Base: base("taps")}, asm.GP64()
		asm.MOVQ(taps, left)
		k.repeat(left, func() {
			weight := w.broadcast(tap)
			for i, sum := range sums {
				shifted := w.apply(asm.VMOVAPS, inputs[i])
				asm.VPERMT2PS(inputs[i+1], shift, shifted)
				asm.VADDPS(w.mul(weight, shifted), sum, sum)
			}
			asm.VPADDD(one, shift, shift)
			asm.ADDQ(op.Imm(4), tap.Base)
		})
		for i, sum := range sums {
			asm.VMOVUPS(sum, dst.Offset(i*w.bytes()))
		}
	})
	asm.ADDQ(op.Imm(uint64(w)), k.length)
	asm.Label(skip)
}

// convolveNeighboursAVX2 does the same with one load for every four taps.
func convolveNeighboursAVX2(k *kernel, dst, src op.Mem, step reg.Register) {
	const w, count = avx2, 4
	skip := k.label()
	asm.CMPQ(step, op.Imm(4))
	asm.JNE(op.LabelRef(skip))
	asm.SUBQ(op.Imm(4), k.length) // each turn reads up to three values more than it needs
	k.loop(count*int(w), func() {
		var sums, near, far [count]op.Op
		from, tap := op.Mem{Base: address(src)}, op.Mem{Base: base("taps")}
		left, top, done := asm.Load(asm.Param("taps").Len(), asm.GP64()), k.label(), k.label()
		add := func(place int, under func(i int) op.Op) {
			weight := w.broadcast(tap.Offset(4 * place))
			for i, sum := range sums {
				asm.VADDPS(w.mul(weight, under(i)), sum, sum)
			}
			asm.DECQ(left)
			asm.JZ(op.LabelRef(done))
		}
		for i := range count {
			sums[i], near[i] = w.bits(negativeZero), w.load(from.Offset(i*w.bytes()))
		}
		asm.Label(top)
		add(0, func(i int) op.Op { return near[i] })
		for i := range count {
			far[i] = w.load(from.Offset(16 + i*w.bytes()))
		}
		for place := 1; place < 4; place++ {
			add(place, func(i int) op.Op { return w.apply(asm.VPALIGNR, op.Imm(uint64(4*place)), near[i], far[i]) })
		}
		for i := range count {
			asm.VMOVAPS(far[i], near[i])
		}
		asm.ADDQ(op.Imm(16), from.Base)
		asm.ADDQ(op.Imm(16), tap.Base)
		asm.JMP(op.LabelRef(top))
		asm.Label(done)
		for i, sum := range sums {
			asm.VMOVUPS(sum, dst.Offset(i*w.bytes()))
		}
	})
	asm.ADDQ(op.Imm(4), k.length)
	asm.Label(skip)
}

// negativeZero starts a sum, since adding to it changes nothing.
const negativeZero = 1 << 31

// weigh filters count vectors from src on with the taps, which lie step bytes apart.
func weigh(k *kernel, w width, count int, src op.Mem, step op.Op) []op.Op {
	sums := make([]op.Op, count)
	for i := range sums {
		sums[i] = w.bits(negativeZero)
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

func mixRows(k *kernel) {
	dst, src, stride := op.Mem{Base: base("dst")}, base("src"), integer("stride")
	index, fraction := k.slice("index", 4), k.slice("fraction", 4)
	k.widest(func(w width) {
		one := w.constant(1)
		k.loop(1, func() {
			row, vectors := asm.GP64(), asm.GP64()
			asm.MOVLQZX(index, row)
			asm.IMULQ(stride, row)
			above := op.Mem{Base: address(op.Mem{Base: src, Index: row, Scale: 4})}
			far := w.broadcast(fraction)
			near := w.sub(one, far)
			asm.MOVQ(stride, vectors)
			asm.SHRQ(op.Imm(uint64(bits.TrailingZeros(uint(w)))), vectors)
			k.repeat(vectors, func() {
				asm.VMOVUPS(w.add(w.mul(near, above), w.mul(far, above.Idx(stride, 4))), dst)
				asm.ADDQ(op.Imm(uint64(w.bytes())), above.Base)
				asm.ADDQ(op.Imm(uint64(w.bytes())), dst.Base)
			})
		})
	})
}

// stretch relies on a vector's outputs lying within as many neighbouring inputs.
func stretch(k *kernel) {
	index, fraction, srcStride := k.slice("index", 4), k.slice("fraction", 4), integer("srcStride")
	k.widest(func(w width) {
		k.loop(int(w), func() {
			first := asm.GP64()
			asm.MOVLQZX(index, first)
			from := op.Mem{Base: address(op.Mem{Base: base("src"), Index: first, Scale: 4})}
			to := op.Mem{Base: address(k.slice("dst", 4))}
			pick, between := w.apply(asm.VPSUBD, w.broadcast(index), w.load(index)), w.load(fraction)
			k.repeat(integer("rows"), func() {
				asm.VMOVUPS(w.lerp(w.apply(asm.VPERMPS, from, pick), w.apply(asm.VPERMPS, from.Offset(4), pick), between), to)
				asm.LEAQ(from.Idx(srcStride, 4), from.Base)
				asm.LEAQ(to.Idx(k.length, 4), to.Base)
			})
		})
	})
}

// warp places several vectors of points before it reads any, since each half is a long chain.
func warp(k *kernel) {
	const w, batch = avx2, 4
	dst, xs, us, vs := k.slice("dst", 4), k.slice("x", 4), k.slice("u", 4), k.slice("v", 4)
	top, step, narrow := base("src"), integer("stride"), asm.XMM()
	bottom := address(op.Mem{Base: top, Index: step, Scale: 4})
	asm.VMOVQ(step, narrow)
	offsets, fxs, fys := asm.AllocLocal(batch*w.bytes()), asm.AllocLocal(batch*w.bytes()), asm.AllocLocal(batch*w.bytes())

	for _, count := range []int{batch, 2, 1} {
		k.loop(count*int(w), func() {
			zero, quarter, half, stride := w.constant(0), w.constant(0.25), w.constant(0.5), w.apply(asm.VPBROADCASTD, narrow)
			y, share := w.broadcast(argument("y")), w.broadcast(argument("share"))
			maxX, maxY := w.broadcast(argument("maxX")), w.broadcast(argument("maxY"))
			split := func(fraction, start, step, limit op.Op) (whole op.Op) {
				held := w.min(w.max(w.add(w.mul(share, step), start), zero), limit)
				whole = w.apply(asm.VCVTTPS2DQ, held)
				f := w.sub(held, w.apply(asm.VCVTDQ2PS, whole))
				asm.VMOVUPS(w.add(f, w.mul(w.sub(f, w.mul(f, f)), w.sub(quarter, w.mul(half, f)))), fraction)
				return whole
			}
			for at := 0; at < count*w.bytes(); at += w.bytes() {
				column, row := split(fxs.Offset(at), xs.Offset(at), us.Offset(at), maxX), split(fys.Offset(at), y, vs.Offset(at), maxY)
				asm.VMOVUPS(w.apply(asm.VPADDD, column, w.apply(asm.VPMULLD, stride, row)), offsets.Offset(at))
			}
			for at := 0; at < count*w.bytes(); at += w.bytes() {
				corner, fx := corners(top, bottom, offsets.Offset(at)), w.load(fxs.Offset(at))
				asm.VMOVUPS(w.lerp(w.lerp(corner[0], corner[1], fx), w.lerp(corner[2], corner[3], fx), fys.Offset(at)), dst.Offset(at))
			}
		})
	}
}

// corners loads each of eight points' two pairs of neighbours by itself, which is faster
// than four gathers.
func corners(top, bottom reg.Register, offsets op.Mem) [4]op.Op {
	var points [4]op.Op
	for i := range points {
		low, high := asm.YMM(), asm.YMM()
		for lane, four := range []reg.VecVirtual{low, high} {
			offset := asm.GP64()
			asm.MOVLQZX(offsets.Offset(4*i+16*lane), offset)
			asm.VBROADCASTSD(op.Mem{Base: top, Index: offset, Scale: 4}, four) // all of it, or avo keeps it for good
			asm.VMOVHPS(op.Mem{Base: bottom, Index: offset, Scale: 4}, four.AsX(), four.AsX())
		}
		asm.VINSERTF128(op.Imm(1), high.AsX(), low, low)
		points[i] = low
	}
	return transpose(points)
}
