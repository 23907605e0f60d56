package vec

import (
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"
)

// maker supplies a kernel's inputs. Each ends at an unreadable page, so a kernel
// that reads or writes past its slices crashes the test.
type maker struct {
	*rand.Rand
	t *testing.T
	n int
}

func (m maker) some(count int) []float32 {
	out := guarded[float32](m.t, count)
	for i := range out {
		out[i] = 2*m.Float32() - 1
	}
	return out
}

func (m maker) any() []float32 { return m.some(m.n) }

func (m maker) between(low, high float32) []float32 {
	out := m.any()
	for i, x := range out {
		out[i] = low + (x+1)/2*(high-low)
	}
	return out
}

// steps has many ties.
func (m maker) steps() []float32 {
	out := m.any()
	for i := range out {
		out[i] = float32(m.IntN(3))
	}
	return out
}

func (m maker) into(kernel func(dst []float32)) []float32 {
	dst := m.any()
	kernel(dst)
	return dst
}

var kernels = map[string]func(m maker) []float32{
	"Combine": func(m maker) []float32 { return m.into(func(d []float32) { Combine(d, m.any(), m.any(), 0.3, -2) }) },
	"Affine":  func(m maker) []float32 { return m.into(func(d []float32) { Affine(d, m.any(), 0.3, -2) }) },
	"Mul":     func(m maker) []float32 { return m.into(func(d []float32) { Mul(d, d, m.any()) }) },
	"AbsDiff": func(m maker) []float32 { return m.into(func(d []float32) { AbsDiff(d, m.any(), m.any()) }) },
	"Rectify": func(m maker) []float32 { return m.into(func(d []float32) { Rectify(d, m.any(), -3) }) },
	"Min":     func(m maker) []float32 { return m.into(func(d []float32) { Min(d, m.any(), m.any(), m.any()) }) },
	"Ratio":   func(m maker) []float32 { return m.into(func(d []float32) { Ratio(d, m.any(), m.any(), 0.3, 2, 5) }) },
	"Decimate": func(m maker) []float32 {
		return m.into(func(d []float32) { Decimate(d, m.some(2*m.n+5), m.some(6)) })
	},
	"Reductions": func(m maker) []float32 {
		return []float32{Dot(m.any(), m.any()), Sum(m.any()), Largest(m.any())}
	},
	"Products": func(m maker) []float32 {
		return m.into(func(d []float32) { Products(d, m.any(), m.any(), m.any(), m.any(), -0.7) })
	},
	"Max": func(m maker) []float32 {
		return m.into(func(d []float32) { Max(d, m.any(), m.any(), m.any()) })
	},
	"Lerp":       func(m maker) []float32 { return m.into(func(d []float32) { Lerp(d, m.any(), m.any(), 0.3) }) },
	"FirstAbove": func(m maker) []float32 { return []float32{float32(FirstAbove(m.any(), 0.97))} },
	"Length": func(m maker) []float32 {
		return m.into(func(d []float32) { Length(d, m.any(), m.any()) })
	},
	"SquaredDifference": func(m maker) []float32 {
		return m.into(func(d []float32) { SquaredDifference(d, m.any(), m.any()) })
	},
	"Misfit": func(m maker) []float32 {
		return m.into(func(d []float32) { Misfit(d, m.any(), m.any(), m.any(), m.any(), m.any()) })
	},
	"Orient": func(m maker) []float32 {
		d := [...][]float32{m.any(), m.any(), m.any(), m.any(), m.any(), m.any(), m.any(), m.any()}
		Orient(d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7], m.any(), m.any(), m.any())
		return slices.Concat(d[:]...)
	},
	"Energy": func(m maker) []float32 {
		return m.into(func(d []float32) { Energy(d, m.any(), m.any(), m.any(), m.any(), m.any(), 0.2) })
	},
	"Clamp": func(m maker) []float32 {
		return m.into(func(d []float32) { Clamp(d, m.any(), -0.5, 0.2) })
	},
	"Inlier": func(m maker) []float32 {
		return m.into(func(d []float32) { Inlier(d, m.between(0.1, 1), m.any(), 0.3) })
	},
	"Trust": func(m maker) []float32 {
		return m.into(func(d []float32) {
			Trust(d, m.between(0.1, 1), m.any(), m.between(0.1, 1), m.between(0.1, 1), 0.1, 15, 0.01)
		})
	},
	"Aligned": func(m maker) []float32 {
		return m.into(func(d []float32) { Aligned(d, m.any(), m.any(), m.any(), m.any(), m.any(), 6) })
	},
	"FillIn": func(m maker) []float32 {
		return m.into(func(d []float32) { FillIn(d, m.between(0, 0.5), m.any()) })
	},
	"Accumulate": func(m maker) []float32 {
		u, v := m.any(), m.any()
		Accumulate(u, v, m.any(), m.any(), m.between(0, 1), m.between(0.1, 1), 0.7, 0.3)
		return slices.Concat(u, v)
	},
	"Solve": func(m maker) []float32 {
		u, v, ownU, ownV := m.any(), m.any(), m.any(), m.any()
		Solve(u, v, ownU, ownV, m.between(1, 2), m.any(), m.between(1, 2), m.between(0.1, 1), m.any(), m.any(), 0.1, 2)
		return slices.Concat(u, v, ownU, ownV)
	},
	"MulAdd": func(m maker) []float32 { return m.into(func(d []float32) { MulAdd(d, m.any(), m.any(), m.any()) }) },
	"Renew":  func(m maker) []float32 { return m.into(func(d []float32) { Renew(d, m.any(), 0.9, 2) }) },
	"SumAndDifference": func(m maker) []float32 {
		a, b := m.any(), m.any()
		SumAndDifference(a, b, m.any(), m.any())
		return slices.Concat(a, b)
	},
	"Constrain": func(m maker) []float32 {
		drop, r := m.any(), m.any()
		Constrain(drop, r, m.any(), m.any(), m.any(), m.any(), m.any(), m.any(), 0.3)
		return slices.Concat(drop, r)
	},
	"Outer": func(m maker) []float32 {
		d := [...][]float32{m.any(), m.any(), m.any(), m.any(), m.any()}
		Outer(d[0], d[1], d[2], d[3], d[4], m.any(), m.any(), m.any())
		return slices.Concat(d[:]...)
	},
	"Evidence": func(m maker) []float32 {
		return m.into(func(d []float32) { Evidence(d, m.any(), m.any(), m.any(), m.between(0.1, 1), 3) })
	},
	"Excess": func(m maker) []float32 {
		return m.into(func(d []float32) { Excess(d, m.any(), m.between(0.1, 1), m.between(0.1, 1), 0.5, 5, 0.04) })
	},
	"Beyond": func(m maker) []float32 {
		return m.into(func(d []float32) { Beyond(d, m.any(), m.between(0, 1), m.between(0, 1), 0.1, 2, 0.3) })
	},
	"Quadratic": func(m maker) []float32 {
		return m.into(func(d []float32) { Quadratic(d, m.any(), m.any(), 0.3, -2, 0.7, 5, -0.1, 1.1) })
	},
	"Peaks": func(m maker) []float32 {
		return m.into(func(d []float32) { Peaks(d, m.steps(), m.steps(), m.steps(), m.steps(), m.steps(), 0.5) })
	},
	"Convolve": func(m maker) []float32 {
		step, taps := 1+m.IntN(20), m.some(1+m.IntN(9))
		return m.into(func(d []float32) { Convolve(d, m.some(m.n+step*(len(taps)-1)), step, taps) })
	},
	"Stretch": func(m maker) []float32 {
		index := guarded[int32](m.t, m.n)
		for i := 1; i < m.n; i++ {
			index[i] = index[i-1] + m.Int32N(2)
		}
		dst := m.some(3 * m.n)
		Stretch(dst, m.some(2*5+int(index[m.n-1])+StretchSlack), 5, index, m.between(0, 1))
		return dst
	},
	"ConvolveAlongARow": func(m maker) []float32 {
		taps := m.some(1 + m.IntN(18))
		return m.into(func(d []float32) { Convolve(d, m.some(m.n+len(taps)-1), 1, taps) })
	},
	"MixRows": func(m maker) []float32 {
		stride, index := 16*(1+m.IntN(3)), guarded[int32](m.t, m.n)
		for i := range index {
			index[i] = int32(i / 3)
		}
		dst := m.some(m.n * stride)
		MixRows(dst, m.some((int(index[m.n-1])+2)*stride), stride, index, m.between(0, 1))
		return dst
	},
	"Warp": func(m maker) []float32 {
		u, v := m.between(-9, 9), m.between(-12, 12)
		u[0], v[0] = float32(math.NaN()), float32(math.Inf(1))
		return m.into(func(d []float32) { Warp(d, m.between(0, 9), u, v, m.some(7*11), 11, 3, -0.5, 9, 5) })
	},
	"SumPatches": func(m maker) []float32 {
		starts, weights := guarded[int32](m.t, m.n), guarded[[PatchWidth]float32](m.t, m.n)
		for i := range starts {
			starts[i], weights[i] = int32(3*i+m.IntN(3)), [PatchWidth]float32(m.some(PatchWidth))
		}
		plane := func() []float32 { return m.some(int(starts[m.n-1]) + PatchWidth) }
		sums := SumPatches(starts, weights, plane(), plane(), plane(), plane(), plane())
		return sums[:]
	},
	"SumRows": func(m maker) []float32 {
		dst, src := guarded[int16](m.t, m.n), guarded[byte](m.t, 3*m.n+2)
		for i := range src {
			src[i] = byte(m.Uint32())
		}
		SumRows(dst, src, m.n+1, [][]int16{{20, 100, 8}, {0, RowWeight, 0}}[m.n%2])
		out := make([]float32, m.n)
		for i, x := range dst {
			out[i] = float32(x)
		}
		return out
	},
	"SumPixels": func(m maker) []float32 {
		pairs := 1 + m.IntN(4)
		starts, weights := guarded[int32](m.t, m.n), guarded[[2]int16](m.t, pairs*m.n)
		for i := 1; i < m.n; i++ {
			starts[i] = starts[i-1] + 3*m.Int32N(5)
		}
		for i := range weights {
			weights[i] = [2]int16{int16(m.IntN(PixelWeight / 8)), int16(m.IntN(PixelWeight / 8))}
		}
		src := guarded[int16](m.t, int(starts[m.n-1])+6*pairs+PixelSlack)
		for i := range src {
			src[i] = int16(m.IntN(255*RowWeight + 1))
		}
		a, b, c := m.any(), m.any(), m.any()
		SumPixels(a, b, c, src, starts, weights, (*[9]float32)(m.some(9)))
		return slices.Concat(a, b, c)
	},
}

// onEachPath calls run with plain Go first, then with each instruction set that
// the processor has.
func onEachPath(run func(path string)) {
	hasAVX2, hasAVX512, hasNEON := useAVX2, useAVX512, useNEON
	defer func() { useAVX2, useAVX512, useNEON = hasAVX2, hasAVX512, hasNEON }()
	useAVX2, useAVX512, useNEON = false, false, false
	run("plain")
	if useNEON = hasNEON; useNEON {
		run("NEON")
	}
	if useAVX2 = hasAVX2; useAVX2 {
		run("AVX2")
	}
	if useAVX512 = hasAVX512; useAVX512 {
		run("AVX-512")
	}
}

func TestEveryPathGivesTheSameBits(t *testing.T) {
	sameBits := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
	for name, kernel := range kernels {
		t.Run(name, func(t *testing.T) {
			for _, n := range []int{1, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 63, 97, 111, 112, 128, 143, 211, 1001} {
				var plain []float32
				onEachPath(func(path string) {
					got := kernel(maker{rand.New(rand.NewPCG(1, uint64(n))), t, n})
					if plain == nil {
						plain = got
					}
					if !slices.EqualFunc(got, plain, sameBits) {
						t.Fatalf("%d elements: %s gives\n%v\nand plain Go\n%v", n, path, got, plain)
					}
				})
			}
		})
	}
}

func TestSolveSatisfiesItsEquations(t *testing.T) {
	m := maker{rand.New(rand.NewPCG(2, 0)), t, 50}
	u, v, xx, xy, yy, r, p, q := m.any(), m.any(), m.between(1, 2), m.any(), m.between(1, 2), m.between(0.1, 1), m.any(), m.any()
	startU, startV, ownU, ownV := slices.Clone(u), slices.Clone(v), m.any(), m.any()
	Solve(u, v, ownU, ownV, xx, xy, yy, r, p, q, 0, 2)
	for pull, answer := range map[float32][2][]float32{2: {u, v}, 0: {ownU, ownV}} {
		for i := range u {
			x, y := answer[0][i], answer[1][i]
			first, second := (xx[i]+r[i])*x+xy[i]*y-pull*r[i]*startU[i], xy[i]*x+(yy[i]+r[i])*y-pull*r[i]*startV[i]
			if math.Hypot(float64(first-p[i]), float64(second-q[i])) > 1e-5 {
				t.Errorf("pull %v, element %d gives (%v, %v), want (%v, %v)", pull, i, first, second, p[i], q[i])
			}
		}
	}
}

func TestAShortInputPanics(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("Mul read past its input")
		}
	}()
	Mul(make([]float32, 16), make([]float32, 16), make([]float32, 8))
}

// avo takes these registers when it runs short, and they need AVX-512. A machine
// that has it would not notice.
func TestAVX2CodeKeepsToSixteenRegisters(t *testing.T) {
	assembly, err := os.ReadFile("kernels_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	if found := regexp.MustCompile(`.*\b[XY](1[6-9]|2\d|3[01])\b.*`).Find(assembly); found != nil {
		t.Errorf("%s", found)
	}
}
