package gabor

import "math"

// Params are those of the paper's equation 4.4,
//
//	A exp(-γx² x'²/2 - γy² y'²/2) cos(kx x' + φx) cos(ky y' + φy),
//
// where x' and y' are measured from (X, Y) along axes turned by Theta. With KY and
// PhiY zero it is a Gabor function, equation 4.1. Pixel (0, 0) is the top left one,
// y runs down, angles are radians and KX and KY are radians per pixel.
type Params struct {
	A, X, Y, Theta, GammaX, GammaY, KX, PhiX, KY, PhiY float64
}

// A Gabor function has the first eight parameters.
const (
	gaborParams  = 8
	doubleParams = 10
)

func (p *Params) fields() [doubleParams]*float64 {
	return [...]*float64{&p.A, &p.X, &p.Y, &p.Theta, &p.GammaX, &p.GammaY, &p.KX, &p.PhiX, &p.KY, &p.PhiY}
}

// Render returns the function on size x size pixels, row by row.
func (p Params) Render(size int) []float32 {
	return p.render(size, func(first, second float64) float64 { return math.Cos(first) * math.Cos(second) })
}

// Halves renders the two Gabor functions that add up to a double-Gabor, by equation
// 4.5. They keep its envelope, so equation 4.1 can express them only if that is round.
func (p Params) Halves(size int) (a, b []float32) {
	return p.render(size, func(first, second float64) float64 { return math.Cos(first+second) / 2 }),
		p.render(size, func(first, second float64) float64 { return math.Cos(first-second) / 2 })
}

// render multiplies the envelope by a function of the two modulations' phases.
func (p Params) render(size int, carrier func(first, second float64) float64) []float32 {
	sin, cos := math.Sincos(p.Theta)
	pixels := make([]float32, size*size)
	for i := range pixels {
		x, y := float64(i%size)-p.X, float64(i/size)-p.Y
		u, v := x*cos+y*sin, y*cos-x*sin
		pixels[i] = float32(p.A * math.Exp(-(square(p.GammaX*u)+square(p.GammaY*v))/2) * carrier(p.KX*u+p.PhiX, p.KY*v+p.PhiY))
	}
	return pixels
}

// Spread returns the envelope's width and length in wavelengths, the (nx, ny) of
// the paper's figure 16.
func (p Params) Spread() (nx, ny float64) {
	return p.KX / (2 * math.Pi * p.GammaX), p.KX / (2 * math.Pi * p.GammaY)
}

// Canonical returns the one way of writing the same function in which A, the γs and
// the ks are not negative, PhiX is in [-π, π) and PhiY in [-π/2, π/2). Theta is in
// [0, π) for a Gabor function and in [0, π/2) for a double-Gabor.
func (p Params) Canonical() Params {
	p.GammaX, p.GammaY = math.Abs(p.GammaX), math.Abs(p.GammaY)
	if p.KX < 0 {
		p.KX, p.PhiX = -p.KX, -p.PhiX
	}
	if p.KY < 0 {
		p.KY, p.PhiY = -p.KY, -p.PhiY
	}
	if p.Theta = wrap(p.Theta, 0); p.Theta >= math.Pi {
		// The paper's identity for θ - π leaves out that the phases change sign.
		p.Theta, p.PhiX, p.PhiY = p.Theta-math.Pi, -p.PhiX, -p.PhiY
	}
	if p.Theta >= math.Pi/2 && (p.KY != 0 || p.PhiY != 0) {
		p = p.exchanged()
	}
	if p.PhiY = wrap(p.PhiY, -math.Pi/2); p.PhiY >= math.Pi/2 {
		p.A, p.PhiY = -p.A, p.PhiY-math.Pi
	}
	if p.A < 0 {
		p.A, p.PhiX = -p.A, p.PhiX+math.Pi
	}
	p.PhiX = wrap(p.PhiX, -math.Pi)
	return p
}

// exchanged returns the same function with its axes turned back a quarter.
func (p Params) exchanged() Params {
	return Params{p.A, p.X, p.Y, p.Theta - math.Pi/2, p.GammaY, p.GammaX, p.KY, -p.PhiY, p.KX, p.PhiX}
}

// wrap returns the angle in [low, low+2π).
func wrap(angle, low float64) float64 {
	const period = 2 * math.Pi
	angle -= period * math.Floor((angle-low)/period)
	if angle < low || angle >= low+period { // by rounding
		return low
	}
	return angle
}

func square(x float64) float64 { return x * x }
