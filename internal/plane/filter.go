package plane

import "github.com/kinesix/kinesix/internal/vec"

// Binomial filters, named by their length.
var (
	Binomial3 = binomial(3)
	Binomial5 = binomial(5)
	Binomial9 = binomial(9)
	binomial6 = binomial(6)
)

func binomial(length int) []float32 {
	taps := make([]float32, length)
	taps[0] = 1 / float32(int(1)<<(length-1))
	for k := 1; k < length; k++ {
		taps[k] = taps[k-1] * float32(length-k) / float32(k)
	}
	return taps
}

// Blur filters p down and across, as if it were surrounded by zeros. The scratch
// plane has p's size.
func (p *Plane) Blur(taps []float32, scratch *Plane) {
	p.Isolate()
	// The zeros between rows pass through to scratch, but not those before the first.
	clear(scratch.from(-reach, 0)[:reach])
	scratch.FilterDown(p, taps)
	p.FilterAcross(scratch, taps)
}

// FilterAcross sets p to src filtered along its rows, reading beyond src's edges.
func (p *Plane) FilterAcross(src *Plane, taps []float32) {
	vec.Convolve(p.Pix, src.from(-(len(taps)/2), 0), 1, taps)
}

// FilterDown sets p to src filtered along its columns, reading beyond src's edges.
func (p *Plane) FilterDown(src *Plane, taps []float32) {
	vec.Convolve(p.Pix, src.from(0, -(len(taps)/2)), p.Stride, taps)
}

// Erode replaces each value by the least in its 3x3 neighbourhood.
func (p *Plane) Erode(scratch *Plane) {
	p.Extend()
	vec.Min(scratch.Pix, p.Shifted(-1, 0), p.Pix, p.Shifted(1, 0))
	scratch.Extend()
	vec.Min(p.Pix, scratch.Shifted(0, -1), scratch.Pix, scratch.Shifted(0, 1))
}
