package main

import (
	"fmt"
	"log"

	op "github.com/mmcloughlin/avo/operand"
)

// neonKernels writes the arm64 twins that are not translated, for the kernels that
// take most of a frame's time. The others are left to their Go loops.
func neonKernels() {
	neonReduction("sum", "fadd", "a")
	neonReduction("largest", "fmaxnm", "a")
	neonReduction("dot", "fadd", "a", "b")
	neonTwin("convolve", "dst", (*neon).convolve)
	neonTwin("decimate", "dst", (*neon).decimate)
	neonTwin("stretch", "index", (*neon).stretch)
	neonTwin("warp", "dst", (*neon).warp)
	neonTwin("sumRows", "dst", (*neon).sumRows)
	neonTwin("sumPixels", "a", (*neon).sumPixels)
}

// neonElements lets the translator reach the current elements of a twin's slices.
type neonElements struct {
	*neon
	bases  map[string]string
	offset string
}

// elementwise repeats body for each vector of the float32 slices.
func (n *neon) elementwise(slices []string, body func(e neonElements)) {
	e := neonElements{n, map[string]string{}, n.register()}
	for _, slice := range slices {
		e.bases[slice] = n.base(slice)
	}
	n.loop(4, func() {
		n.emit(fmt.Sprintf("LSL $2, %s, %s", n.index, e.offset))
		body(e)
	})
}

func (e neonElements) read(slice string) op.Op     { return e.access("ldr", slice, new(vector)) }
func (e neonElements) write(slice string, v op.Op) { e.access("str", slice, v) }

func (e neonElements) access(name, slice string, v op.Op) op.Op {
	base, offset := number(e.bases[slice]), number(e.offset)
	text := fmt.Sprintf("%s q%%s, [x%d, x%d]", name, base, offset)
	e.body = append(e.body, instruction{text, opcodes[name] | offset<<16 | base<<5, []op.Op{v}})
	return v
}

func (n *neon) call(function string, operands ...op.Op) op.Op {
	name, ok := map[string]string{
		"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv", "min": "fmin", "max": "fmax", "Abs": "fabs", "Sqrt": "fsqrt",
	}[function]
	if !ok {
		log.Fatalf("cannot translate %s for arm64", function)
	}
	return n.apply(name, operands...)
}

// neonReduction folds the product of the inputs' elements into partial results.
func neonReduction(name, fold string, inputs ...string) {
	neonTwin(name, "a", func(n *neon) {
		part := n.integer("part")
		partial := n.load(lanes/4, part)
		var bases []string
		for _, input := range inputs {
			bases = append(bases, n.base(input))
		}
		n.loop(lanes, func() {
			terms := n.load(len(partial), n.address(bases[0], n.index, 2))
			for _, base := range bases[1:] {
				for i, factor := range n.load(len(partial), n.address(base, n.index, 2)) {
					terms[i] = n.mul(terms[i], factor)
				}
			}
			for i, p := range partial {
				n.into(p, fold, p, terms[i])
			}
		})
		n.store(partial, part)
	})
}

func (n *neon) convolve() {
	dst, src, step := n.base("dst"), n.base("src"), n.integer("step")
	for _, count := range []int{8, 2} {
		n.loop(4*count, func() {
			n.store(n.weigh(count, n.address(src, n.index, 2), step+"<<2"), n.address(dst, n.index, 2))
		})
	}
}

// weigh filters count vectors from an address on with the taps, which lie step bytes apart.
func (n *neon) weigh(count int, from, step string) []op.Op {
	sums, tap := n.copies(count, n.bits(negativeZero)), n.base("taps")
	n.repeat(n.count("taps"), func() {
		weight := n.produce("VLD1R.P 4(" + tap + "), [V%s.S4]")
		for i, x := range n.load(count, from) {
			n.into(sums[i], "fadd", sums[i], n.mul(weight, x))
		}
		n.emit("ADD " + step + ", " + from)
	})
	return sums
}

// decimate filters at every position and keeps the even ones.
func (n *neon) decimate() {
	dst, src := n.base("dst"), n.base("src")
	n.loop(8, func() {
		sums := n.weigh(4, n.address(src, n.index, 3), "$4")
		n.store([]op.Op{n.apply("uzp1", sums[0], sums[1]), n.apply("uzp1", sums[2], sums[3])}, n.address(dst, n.index, 2))
	})
}

// stretch relies on a vector's outputs lying within as many neighbouring inputs.
func (n *neon) stretch() {
	dst, src, srcStride := n.base("dst"), n.base("src"), n.integer("srcStride")
	n.elementwise([]string{"index", "fraction"}, func(e neonElements) {
		first := n.register()
		n.emit(fmt.Sprintf("MOVWU (%s)(%s), %s", e.bases["index"], e.offset, first))
		from, to := n.address(src, first, 2), n.address(dst, n.index, 2)
		// The table look-up takes the numbers of bytes: value 1 is bytes 4, 5, 6 and 7.
		values := n.apply("sub", e.read("index"), n.produce("VDUP "+first+", V%s.S4"))
		pick, between := n.apply("add", n.apply("mul", values, n.bits(0x04040404)), n.bits(0x03020100)), e.read("fraction")
		picked := func(offset int) op.Op {
			v := n.produce(fmt.Sprintf("FMOVQ %d(%s), F%%s", offset, from))
			n.emit("VTBL V%s.B16, [V%s.B16], V%s.B16", pick, v, v)
			return v
		}
		n.repeat(n.integer("rows"), func() {
			n.emit("FMOVQ F%s, ("+to+")", n.lerp(picked(0), picked(4), between))
			n.emit(fmt.Sprintf("ADD %s<<2, %s\n\tADD %s<<2, %s", srcStride, from, n.length, to))
		})
		n.emit("// V%s and V%s lasted through the rows", pick, between)
	})
}

func (n *neon) warp() {
	top := n.base("src")
	bottom := n.address(top, n.integer("stride"), 2)
	n.elementwise([]string{"dst", "x", "u", "v"}, func(e neonElements) {
		split := func(start op.Op, step, limit string) (whole, fraction op.Op) {
			at := n.add(n.mul(n.scalar("share"), e.read(step)), start)
			held := n.apply("fmin", n.apply("fmaxnm", at, n.constant(0)), n.scalar(limit))
			whole = n.apply("fcvtzs", held)
			f := n.sub(held, n.apply("scvtf", whole))
			return whole, n.add(f, n.mul(n.sub(f, n.mul(f, f)), n.sub(n.constant(0.25), n.mul(n.constant(0.5), f))))
		}
		column, fx := split(e.read("x"), "u", "maxX")
		row, fy := split(n.scalar("y"), "v", "maxY")
		offsets := n.apply("add", column, n.apply("mul", row, n.fixed("MOVD", locate(n.parameter("stride")))))
		var at [4]string
		for i := range at {
			at[i] = n.register()
			n.emit(fmt.Sprintf("VMOV V%%s.S[%d], %s", i, at[i]), offsets)
		}
		address := n.register()
		across := func(base string) op.Op {
			pairs := [2]op.Op{new(vector), new(vector)} // each point's left and right neighbours
			for i, offset := range at {
				n.emit(fmt.Sprintf("ADD %s<<2, %s, %s", offset, base, address))
				n.emit([]string{"FMOVD (" + address + "), F%s", "VLD1 (" + address + "), V%s.D[1]"}[i%2], pairs[i/2])
			}
			return n.lerp(n.apply("uzp1", pairs[:]...), n.apply("uzp2", pairs[:]...), fx)
		}
		e.write("dst", n.lerp(across(top), across(bottom), fy))
	})
}

// sumRows multiplies bytes, since a weight is at most vec.RowWeight.
func (n *neon) sumRows() {
	dst, src, stride := n.base("dst"), n.base("src"), n.integer("stride")
	for _, count := range []int{4, 2} {
		n.loop(16*count, func() {
			sums, from, weights := n.copies(2*count, n.bits(0)), n.address(src, n.index, 0), n.base("weights")
			n.repeat(n.count("weights"), func() {
				weight := n.produce("VLD1R (" + weights + "), [V%s.B16]")
				for i, bytes := range n.load(count, from) {
					n.into(sums[2*i], "umlal", bytes, weight)
					n.into(sums[2*i+1], "umlal2", bytes, weight)
				}
				n.emit(fmt.Sprintf("ADD %s, %s\n\tADD $2, %s", stride, from, weights))
			})
			n.store(sums, n.address(dst, n.index, 1))
		})
	}
}

func (n *neon) sumPixels() {
	src, starts, allWeights := n.base("src"), n.base("starts"), n.base("weights")
	outputs := []string{"a", "b", "c"}
	n.elementwise(outputs, func(e neonElements) {
		var pixels [4]string
		weights := n.address(starts, n.index, 2)
		for i := range pixels {
			pixels[i] = n.register()
			n.emit(fmt.Sprintf("MOVWU %d(%s), %s\n\tADD %[3]s<<1, %[4]s, %[3]s", 4*i, weights, pixels[i], src))
		}
		n.emit(fmt.Sprintf("ADD %s, %s, %s", e.offset, allWeights, weights))
		sums := n.copies(len(pixels), n.bits(0)) // each has a pixel's three values, and a spare one
		n.repeat(n.integer("pairs"), func() {
			all := n.produce("FMOVQ (" + weights + "), F%s")
			for k := range 2 * len(pixels) {
				n.multiplyAddLane(sums[k/2], n.produce("FMOVD.P 6("+pixels[k/2]+"), F%s"), all, k)
			}
			n.emit(fmt.Sprintf("ADD %s<<2, %s", n.length, weights))
		})

		xz := []op.Op{n.apply("uzp1", sums[:2]...), n.apply("uzp1", sums[2:]...)}
		y := n.apply("uzp1", n.apply("uzp2", sums[:2]...), n.apply("uzp2", sums[2:]...))
		values := []op.Op{n.apply("scvtf", n.apply("uzp1", xz...)), n.apply("scvtf", y), n.apply("scvtf", n.apply("uzp2", xz...))}
		mix := n.integer("mix")
		times := func(v op.Op) op.Op { return n.mul(n.produce("VLD1R.P 4("+mix+"), [V%s.S4]"), v) }
		for _, output := range outputs {
			e.write(output, n.add(n.add(times(values[0]), times(values[1])), times(values[2])))
		}
	})
}

// multiplyAddLane adds to sum four 16-bit values, times one of eight 16-bit weights.
// The weights must land in one of the first 16 registers.
func (n *neon) multiplyAddLane(sum, values, weights op.Op, lane int) {
	n.into(sum, "smlal", values, weights)
	last := &n.body[len(n.body)-1]
	last.text += fmt.Sprintf("[%d]", lane)
	last.opcode |= uint32(lane>>2<<11 | lane&3<<20)
}
