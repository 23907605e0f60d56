package filters

import "gonum.org/v1/gonum/mat"

// Orthonormal returns the paper's hand-made bank, as printed. With its outputs
// y1..y6, rightward motion is y3 - y4 and upward motion is y3 + y4.
func Orthonormal() *Bank { return fixed("orthonormal", &orthonormalTable) }

// Laguerre returns the paper's semi-orthonormal bank, as printed.
func Laguerre() *Bank { return fixed("laguerre", &laguerreTable) }

// Mean returns the paper's baseline, the mean over scales of right, up, left,
// down, horizontal and vertical motion.
func Mean() *Bank {
	var table [Channels][6]float64
	for channel := range table {
		direction := channel / Scales
		table[channel][direction] = 1.0 / Scales
		table[channel][Directions+direction%2] = 1.0 / (2 * Scales)
	}
	return fixed("mean", &table)
}

func fixed(name string, table *[Channels][6]float64) *Bank {
	weights := mat.NewDense(Channels, 6, nil)
	for channel := range table {
		weights.SetRow(channel, table[channel][:])
	}
	bank, err := New(name, nil, weights, Origin{Method: name})
	if err != nil {
		panic(err) // the tables are constants
	}
	return bank
}
