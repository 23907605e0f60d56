package gabor

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// solver fits Params to one filter at a time by Levenberg-Marquardt.
type solver struct {
	size   int
	target []float32
	// The rest describe the latest Params given to evaluate, with a value for each pixel.
	u, v, envelope, residual []float32
	alongU, alongV           []complex128 // exp(i (k u + φ))
	jacobian                 [doubleParams][]float32

	spare  [2][]float32
	damped normalEquations
}

func newSolver(size int) *solver {
	s := &solver{size: size, alongU: make([]complex128, size*size), alongV: make([]complex128, size*size)}
	for _, plane := range []*[]float32{&s.target, &s.u, &s.v, &s.envelope, &s.residual, &s.spare[0], &s.spare[1]} {
		*plane = make([]float32, size*size)
	}
	for i := range s.jacobian {
		s.jacobian[i] = make([]float32, size*size)
	}
	return s
}

// candidate is a fit in progress.
type candidate struct {
	Params
	misfit float64 // the sum of squared residuals
}

// evaluate computes the function p, as Params.Render would but with no sine or cosine for each pixel.
func (s *solver) evaluate(p Params) (misfit float64) {
	sin, cos := math.Sincos(p.Theta)
	u0, v0 := -p.X*cos-p.Y*sin, p.X*sin-p.Y*cos
	s.wave(s.alongU, p.KX*u0+p.PhiX, p.KX*cos, p.KX*sin)
	s.wave(s.alongV, p.KY*v0+p.PhiY, -p.KY*sin, p.KY*cos)
	s.ramp(s.u, u0, cos, sin)
	s.ramp(s.v, v0, -sin, cos)
	// The floor keeps products clear of subnormal numbers, which are slow.
	const floor = 18
	vec.Mul(s.envelope, s.u, s.u)
	vec.Mul(s.residual, s.v, s.v)
	vec.Combine(s.envelope, s.envelope, s.residual, float32(-square(p.GammaX)/2), float32(-square(p.GammaY)/2))
	vec.Affine(s.envelope, s.envelope, 1, floor)
	vec.Rectify(s.envelope, s.envelope, 1)
	vec.Affine(s.envelope, s.envelope, 1, -floor)
	vec.Exp(s.envelope, s.envelope)
	for i, e := range s.envelope {
		s.residual[i] = s.target[i] - e*float32(p.A*real(s.alongU[i])*real(s.alongV[i]))
	}
	return float64(vec.Dot(s.residual, s.residual))
}

// wave sets dst to exp(i (start + right x + down y)).
func (s *solver) wave(dst []complex128, start, right, down float64) {
	z, step := cmplx.Rect(1, start), cmplx.Rect(1, right)
	for x := range s.size {
		dst[x], z = z, z*step
	}
	step = cmplx.Rect(1, down)
	below := dst[s.size:]
	for i := range below {
		below[i] = dst[i] * step
	}
}

// ramp sets dst to start + right x + down y.
func (s *solver) ramp(dst []float32, start, right, down float64) {
	for y := range s.size {
		at, row := start+down*float64(y), dst[y*s.size:][:s.size]
		for x := range row {
			row[x], at = float32(at), at+right
		}
	}
}

// differentiate fills in the Jacobian at p, which must be the last one evaluated.
func (s *solver) differentiate(p Params) {
	j := &s.jacobian
	byA, byX, byY, byTheta, byGammaX, byGammaY, byKX, byPhiX, byKY, byPhiY := j[0], j[1], j[2], j[3], j[4], j[5], j[6], j[7], j[8], j[9]
	for i, e := range s.envelope {
		a, b := s.alongU[i], s.alongV[i]
		byA[i] = e * float32(real(a)*real(b))
		byPhiX[i] = e * float32(-p.A*imag(a)*real(b))
		byPhiY[i] = e * float32(-p.A*real(a)*imag(b))
	}
	vec.Mul(byKX, byPhiX, s.u)
	vec.Mul(byKY, byPhiY, s.v)

	byU, byV := s.spare[0], s.spare[1]
	axis := func(byGamma, byPosition, position, byPhi []float32, gamma, k float64) {
		vec.Mul(byPosition, byA, position)
		vec.Mul(byGamma, byPosition, position)
		vec.Affine(byGamma, byGamma, float32(-p.A*gamma), 0)
		vec.Combine(byPosition, byPosition, byPhi, float32(-p.A*gamma*gamma), float32(k))
	}
	axis(byGammaX, byU, s.u, byPhiX, p.GammaX, p.KX)
	axis(byGammaY, byV, s.v, byPhiY, p.GammaY, p.KY)

	sin, cos := math.Sincos(p.Theta)
	vec.Combine(byX, byU, byV, float32(-cos), float32(sin))
	vec.Combine(byY, byU, byV, float32(-sin), float32(-cos))
	vec.Products(byTheta, byU, s.v, byV, s.u, -1)
}

// normalEquations are JᵀJ and Jᵀr for the first n parameters.
type normalEquations struct {
	n         int
	curvature [doubleParams * doubleParams]float64 // the upper triangle
	slope     [doubleParams]float64
}

func (s *solver) linearise(p Params, n int) (e normalEquations) {
	s.differentiate(p)
	e.n = n
	for i, column := range s.jacobian[:n] {
		e.slope[i] = float64(vec.Dot(column, s.residual))
		for j := i; j < n; j++ {
			e.curvature[i*n+j] = float64(vec.Dot(column, s.jacobian[j]))
		}
	}
	return e
}

// step returns p after a damped Gauss-Newton step, or unchanged if there is none.
func (s *solver) step(p Params, equations *normalEquations, damping float64) Params {
	s.damped = *equations
	e := &s.damped
	for i := range e.n {
		e.curvature[i*e.n+i] += damping * (e.curvature[i*e.n+i] + 1e-4)
	}
	factor, ok := lapack64.Potrf(blas64.Symmetric{N: e.n, Stride: e.n, Uplo: blas.Upper, Data: e.curvature[:]})
	if !ok {
		return p
	}
	lapack64.Potrs(factor, blas64.General{Rows: e.n, Cols: 1, Stride: 1, Data: e.slope[:]})
	fields := p.fields()
	for i, change := range e.slope[:e.n] {
		*fields[i] += change
	}
	return s.confine(p)
}

// confine keeps p to what the pixels can tell: a centre near the filter, an envelope
// not far narrower than a pixel, and no wave that is the alias of a slower one.
func (s *solver) confine(p Params) Params {
	size := float64(s.size)
	sin, cos := math.Sincos(p.Theta)
	fastest := math.Pi / max(math.Abs(sin), math.Abs(cos))
	p.X, p.Y = clamp(p.X, -size/2, 1.5*size), clamp(p.Y, -size/2, 1.5*size)
	p.GammaX, p.GammaY = clamp(math.Abs(p.GammaX), 0.1/size, 4), clamp(math.Abs(p.GammaY), 0.1/size, 4)
	p.KX, p.KY = clamp(p.KX, -fastest, fastest), clamp(p.KY, -fastest, fastest)
	return p
}

func clamp(x, low, high float64) float64 { return min(max(x, low), high) }

// refine improves the first n parameters of p, with at most the given trial steps.
func (s *solver) refine(p Params, n, trials int) candidate {
	best := candidate{p, s.evaluate(p)}
	equations, damping := s.linearise(p, n), 0.03
	for ; trials > 0 && damping < 1e6; trials-- {
		p := s.step(best.Params, &equations, damping)
		misfit := s.evaluate(p)
		if !(misfit < best.misfit) {
			damping *= 5
			continue
		}
		settled := misfit > best.misfit*(1-1e-5)
		if best = (candidate{p, misfit}); settled {
			break
		}
		equations, damping = s.linearise(p, n), max(damping/4, 1e-6)
	}
	return best
}
