package scene

import (
	"math"
	"math/rand/v2"
)

// Plain is one colour all over.
func Plain(c Colour) Paint { return func(_, _ float64) Colour { return c } }

// Grey returns the grey of the given brightness.
func Grey(brightness float64) Colour { return Colour{brightness, brightness, brightness} }

// Mottled varies a colour with smooth noise at every scale from a hundredth of the
// picture to a third of it, as natural surfaces do. Contrast 1 is strong.
func Mottled(seed uint64, base Colour, contrast float64) Paint {
	noise := newNoise(seed)
	return func(x, y float64) Colour {
		sum := 0.0
		for frequency := 3.0; frequency < 100; frequency *= 2.9 {
			sum += noise.at(frequency*x+7*frequency, frequency*y)
		}
		shade := 1 + contrast*sum/2
		return Colour{shade * base[0], shade * base[1], shade * base[2]}
	}
}

const noiseSide = 64

// noise is random values from -1 to 1 on a lattice that repeats.
type noise [noiseSide][noiseSide]float64

func newNoise(seed uint64) *noise {
	random, n := rand.New(rand.NewPCG(seed, 0)), new(noise)
	for y := range n {
		for x := range n[y] {
			n[y][x] = 2*random.Float64() - 1
		}
	}
	return n
}

func (n *noise) at(x, y float64) float64 {
	x0, x1, fx := lattice(x)
	y0, y1, fy := lattice(y)
	top, bottom := n[y0][x0]+fx*(n[y0][x1]-n[y0][x0]), n[y1][x0]+fx*(n[y1][x1]-n[y1][x0])
	return top + fy*(bottom-top)
}

// lattice returns the points on either side of x, and an eased fraction between them.
func lattice(x float64) (before, after int, fraction float64) {
	whole := math.Floor(x)
	f := x - whole
	return int(whole) & (noiseSide - 1), (int(whole) + 1) & (noiseSide - 1), f * f * (3 - 2*f)
}
