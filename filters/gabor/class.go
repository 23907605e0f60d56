package gabor

import (
	"math"

	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// Class is a kind of filter.
type Class string

// The classes.
const (
	Gabor       Class = "gabor"
	DoubleGabor Class = "double-gabor"
	None        Class = "none"
)

// PaperR2 is the paper's bar for a good fit.
const PaperR2 = 0.98

func (f Fit) paperLabel() Class {
	const rounding = 1e-9 // both fit an exact Gabor this well
	switch {
	case max(f.Gabor.R2, f.Double.R2) <= PaperR2:
		return None
	case f.Double.R2 > f.Gabor.R2+rounding:
		return DoubleGabor
	}
	return Gabor
}

// class says which kind of filter the solver's target is, from the two fits to it.
func (s *solver) class(f Fit, double Params) Class {
	const (
		leastR2 = 0.8
		// exact is the share of the variance that counts as nothing.
		exact = 1e-5
		// Two more parameters gain a few times the variance of the noise by chance.
		leastSignificance = 30
		// A learned filter is neither function, so that test would pass on any flaw.
		// There the second modulation must explain 2% of the variance and a fifth of
		// what the Gabor left, and each must put 1% of the energy in reversed lobes.
		leastGain, leastShare, leastReversal = 0.02, 0.2, 0.01
	)
	s.evaluate(double)
	gain, left := f.Double.R2-f.Gabor.R2, 1-f.Double.R2
	significant := gain > max(exact, leastSignificance*left/float64(len(s.target))) && (left < exact || s.leavesOnlyNoise())
	marked := gain > max(leastGain, leastShare*(1-f.Gabor.R2)) && s.reversal() > leastReversal
	switch {
	case f.Double.R2 > leastR2 && (significant || marked):
		return DoubleGabor
	case f.Gabor.R2 > leastR2:
		return Gabor
	}
	return None
}

// leavesOnlyNoise reports whether the residual of the function last evaluated is white: not
// correlated between neighbours, and no larger under the envelope than elsewhere.
func (s *solver) leavesOnlyNoise() bool {
	everywhere := float64(vec.Dot(s.residual, s.residual))
	chance := 4 / float64(s.size) // four standard deviations of a correlation
	for _, step := range []int{1, s.size} {
		if math.Abs(float64(vec.Dot(s.residual[step:], s.residual))) > chance*everywhere {
			return false
		}
	}
	const margin = 1.4
	var under, weights float64
	for i, e := range s.envelope {
		under, weights = under+float64(e)*square(float64(s.residual[i])), weights+float64(e)
	}
	return under/weights < margin*everywhere/float64(len(s.envelope))
}

// reversal returns, for the weaker modulation of the function last evaluated, the share of
// the energy that lies where that modulation has its rarer sign.
func (s *solver) reversal() float64 {
	var total, negativeU, negativeV float64
	for i, e := range s.envelope {
		a, b := real(s.alongU[i]), real(s.alongV[i])
		energy := square(float64(e) * a * b)
		total += energy
		if a < 0 {
			negativeU += energy
		}
		if b < 0 {
			negativeV += energy
		}
	}
	return min(negativeU, total-negativeU, negativeV, total-negativeV) / total
}
