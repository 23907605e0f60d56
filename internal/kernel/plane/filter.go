package plane

import "github.com/kinesix/kinesix/internal/kernel/vec"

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
func (p *Plane) Blur(taps []float32, scratch *Plane) { p.BlurRows(0, p.Height, taps, scratch) }

// SetBlurred sets p to what Blur would make of src.
func (p *Plane) SetBlurred(src *Plane, taps []float32, scratch *Plane) {
	p.blur(src, 0, p.Height, taps, scratch)
}

// BlurRows is Blur for the rows from top up to bottom. The others stay as they are.
func (p *Plane) BlurRows(top, bottom int, taps []float32, scratch *Plane) {
	p.blur(p, top, bottom, taps, scratch)
}

func (p *Plane) blur(src *Plane, top, bottom int, taps []float32, scratch *Plane) {
	radius, count := len(taps)/2, (bottom-top)*p.Stride
	if top < radius {
		clear(src.from(0, -radius)[:radius*p.Stride])
	}
	if bottom+radius > p.Height {
		clear(src.from(0, p.Height)[:radius*p.Stride])
	}
	vec.Convolve(scratch.from(0, top)[:count], src.from(0, top-radius), p.Stride, taps)
	for y := top; y < bottom; y++ {
		row := scratch.from(-reach, y)
		*(*[reach]float32)(row), *(*[reach]float32)(row[reach+p.Width:]) = [reach]float32{}, [reach]float32{}
	}
	clear(scratch.from(0, bottom)[:reach]) // or the last row's padding would take in stale values
	vec.Convolve(p.from(0, top)[:count], scratch.from(-radius, top), 1, taps)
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

// Dilate replaces each value, which is 0 or more, by the largest of the nine that lie
// step apart around it. A step of 1 and then one of 2 cover a 7x7 neighbourhood.
func (p *Plane) Dilate(step int, scratch *Plane) {
	p.Isolate()
	vec.Max(scratch.Pix, p.Shifted(-step, 0), p.Pix, p.Shifted(step, 0))
	scratch.Isolate()
	vec.Max(p.Pix, scratch.Shifted(0, -step), scratch.Pix, scratch.Shifted(0, step))
}
