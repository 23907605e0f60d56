package gabor

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// outline is where a filter's energy lies, in space and in frequency.
type outline struct {
	x, y, xx, xy, yy float64 // the mean and the covariance
	waves            []wave  // the strongest first
}

// wave is a peak of the spectrum, in radians per pixel to the right and down.
type wave struct{ right, down, power float64 }

func (w wave) direction() float64 { return math.Atan2(w.down, w.right) }

func (s *solver) outline() outline {
	// Noise all over the filter would widen the moments, so faint pixels do not count.
	const faint = 0.01 // of the peak's energy, which is 1
	var o outline
	var total float64
	for i, value := range s.target {
		w, x, y := max(0, square(float64(value))-faint), float64(i%s.size), float64(i/s.size)
		total, o.x, o.y, o.xx, o.xy, o.yy = total+w, o.x+w*x, o.y+w*y, o.xx+w*x*x, o.xy+w*x*y, o.yy+w*y*y
	}
	o.x, o.y = o.x/total, o.y/total
	o.xx, o.xy, o.yy = o.xx/total-o.x*o.x, o.xy/total-o.x*o.y, o.yy/total-o.y*o.y
	o.waves = peaks(s.spectrum(), 2*s.size)
	return o
}

// spectrum returns the power of the filter padded to twice its size.
func (s *solver) spectrum() []float64 {
	n := 2 * s.size
	fft, line := fourier.NewCmplxFFT(n), make([]complex128, n)
	columns, power := make([]complex128, n*n), make([]float64, n*n)
	for y := range s.size {
		clear(line)
		for x, value := range s.target[y*s.size:][:s.size] {
			line[x] = complex(float64(value), 0)
		}
		for x, c := range fft.Coefficients(line, line) {
			columns[x*n+y] = c
		}
	}
	for x := range n {
		for y, c := range fft.Coefficients(line, columns[x*n:][:n]) {
			power[y*n+x] = square(real(c)) + square(imag(c))
		}
	}
	return power
}

// peaks returns the two strongest local maxima in one half of an n x n spectrum.
func peaks(power []float64, n int) (waves []wave) {
	for y := range n/2 + 1 {
		for x := range n {
			here := power[y*n+x]
			highest := y%(n/2) != 0 || x <= n/2 // these rows mirror themselves
			for i := 0; i < 9 && highest; i++ {
				highest = here >= power[(y+n-1+i/3)%n*n+(x+n-1+i%3)%n]
			}
			if highest {
				unit := 2 * math.Pi / float64(n)
				waves = append(waves, wave{wrap(unit*float64(x), -math.Pi), unit * float64(y), here})
			}
		}
	}
	if len(waves) == 0 { // rounding broke a tie between a peak and its mirror
		return []wave{{}}
	}
	slices.SortStableFunc(waves, func(a, b wave) int { return cmp.Compare(b.power, a.power) })
	return waves[:min(2, len(waves))]
}

// along returns Params with the outline's envelope on axes turned by theta, and with
// the wave's frequency along each of them.
func (o outline) along(theta float64, w wave) Params {
	sin, cos := math.Sincos(theta)
	gamma := func(c, s float64) float64 { return 1 / math.Sqrt(2*(o.xx*c*c+2*o.xy*c*s+o.yy*s*s)+0.2) }
	return Params{
		X: o.x, Y: o.y, Theta: theta, GammaX: gamma(cos, sin), GammaY: gamma(-sin, cos),
		KX: w.right*cos + w.down*sin, KY: w.down*cos - w.right*sin,
	}
}

// gaborStarts follow each wave, and the envelope's own axes, which say more about a
// filter with few cycles.
func (o outline) gaborStarts() (starts []Params) {
	axis := math.Atan2(2*o.xy, o.xx-o.yy) / 2
	add := func(theta float64, w wave) {
		p := o.along(theta, w)
		p.KX, p.KY = max(math.Abs(p.KX), p.GammaX/2), 0 // no slope leads away from k = 0
		starts = append(starts, p)
	}
	for _, w := range o.waves {
		add(w.direction(), w)
	}
	// Near the highest frequency, a wave and its alias in the mirror look alike.
	w := o.waves[0]
	add(math.Pi-w.direction(), wave{right: -w.right, down: w.down})
	add(axis, w)
	add(axis+math.Pi/2, w)
	return starts
}

// doubleStarts use equation 4.5: the strongest wave is one of the two that make up a
// double-Gabor, so each orientation settles both frequencies. Where the two have
// merged into one peak, the best Gabor function is the better guide.
func (o outline) doubleStarts(gabor Params) (starts []Params) {
	const orientations = 8
	for i := range orientations {
		starts = append(starts, o.along(float64(i)*math.Pi/2/orientations, o.waves[0]))
	}
	for _, cycles := range []float64{0.7, 1.5} {
		p := o.along(gabor.Theta, wave{})
		p.KX, p.KY = gabor.KX, cycles*p.GammaY
		starts = append(starts, p)
	}
	return starts
}

// phased gives p the phases that the filter has at its two waves, and the best amplitude.
func (s *solver) phased(p Params) Params {
	p = s.confine(p)
	p.A, p.PhiX, p.PhiY = 0, 0, 0
	s.evaluate(p)
	var sum, difference complex128
	for i, e := range s.envelope {
		z := complex(float64(e*s.target[i]), 0) * s.alongU[i]
		sum, difference = sum+z*s.alongV[i], difference+z*cmplx.Conj(s.alongV[i])
	}
	a, b := -cmplx.Phase(sum), -cmplx.Phase(difference)
	p.PhiX, p.PhiY = (a+b)/2, (a-b)/2
	s.evaluate(p)
	s.differentiate(p)
	shape := s.jacobian[0]
	p.A = float64(vec.Dot(shape, s.target) / (vec.Dot(shape, shape) + 1e-6))
	return p
}
