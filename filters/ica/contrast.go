package ica

import (
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// Contrast is the function G by whose mean FastICA judges how far from Gaussian
// an output is.
type Contrast string

// The contrasts of Hyvärinen (1999).
const (
	LogCosh Contrast = "logcosh" // log cosh y, for general use
	Exp     Contrast = "exp"     // -exp(-y²/2), for heavy tails or outliers
	Cube    Contrast = "cube"    // y⁴/4, the kurtosis
)

// derivatives holds, for each contrast, a function that sets g = G'(y) and slope = G"(y).
var derivatives = map[Contrast]func(g, slope, y []float32){
	LogCosh: func(g, slope, y []float32) {
		vec.Tanh(g, y)
		vec.Mul(slope, g, g)
		vec.Affine(slope, slope, -1, 1)
	},
	Exp: func(g, slope, y []float32) {
		vec.Mul(slope, y, y)
		vec.Affine(g, slope, -0.5, 0)
		vec.Exp(g, g)
		vec.Affine(slope, slope, -1, 1)
		vec.Mul(slope, slope, g)
		vec.Mul(g, g, y)
	},
	Cube: func(g, slope, y []float32) {
		vec.Mul(slope, y, y)
		vec.Mul(g, slope, y)
		vec.Affine(slope, slope, 3, 0)
	},
}
