package recognition

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Sharpness turns scores into probabilities: it is the factor in their softmax. A single
// window is less sure than a clip of many with the same scores.
type Sharpness struct {
	Window float64 `json:"window"`
	Clip   float64 `json:"clip"`
}

func softmax(scores []float32, sharpness float64) []float64 {
	p := make([]float64, len(scores))
	for i, score := range scores {
		p[i] = sharpness * float64(score)
	}
	total := floats.LogSumExp(p)
	for i := range p {
		p[i] = math.Exp(p[i] - total)
	}
	return p
}

// calibrate finds the sharpness under which the held-out labels are likeliest.
func calibrate(trials []trial) Sharpness {
	return Sharpness{
		Window: likeliestSharpness(trials, func(t trial) [][]float32 { return t.windows }),
		Clip:   likeliestSharpness(trials, func(t trial) [][]float32 { return [][]float32{t.whole} }),
	}
}

func likeliestSharpness(trials []trial, scoresOf func(trial) [][]float32) float64 {
	const untested, low, high = 3, 0.01, 200
	if len(trials) == 0 {
		return untested
	}
	// As in Platt's scaling, a few trials that are all right do not prove certainty.
	doubt := 1 / float64(len(trials)+2)
	// The likelihood has one peak, where its slope crosses 0.
	slope := func(sharpness float64) (sum float64) {
		for _, t := range trials {
			all := scoresOf(t)
			for _, scores := range all {
				for class, p := range softmax(scores, sharpness) {
					wanted := doubt / float64(len(scores)-1)
					if class == t.class {
						wanted = 1 - doubt
					}
					sum += (wanted - p) * float64(scores[class]) / float64(len(all))
				}
			}
		}
		return sum
	}
	below, above := float64(low), float64(high)
	for above > 1.01*below {
		if middle := math.Sqrt(below * above); slope(middle) > 0 {
			below = middle
		} else {
			above = middle
		}
	}
	return below
}
