package feed

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// ErrNoSamples is Summary's error for a window in which no frame has samples.
var ErrNoSamples = errors.New("the window has no samples")

// Summary describes the window in a vector whose length depends on the bank alone:
// 43 for six features, and 4n + 4 + n(n-1)/2 for n. Every frame weighs the same.
//
// For each feature in turn there is its mean, its mean absolute value, its spread
// within frames and its spread between them. Then come those two spreads for x,
// and for y, in units of the picture's shorter side. A spread is a standard
// deviation: of the samples about their frame's mean, or of the frames' means.
//
// Last, for each pair of features (1 and 2, 1 and 3, ...) is the signed square root
// of their mean product. That tells to-and-fro from up-and-down.
func (w Window) Summary() ([]float64, error) {
	var columns []column // the features, x and y
	var products []float64
	for _, m := range w {
		if len(m.Samples) == 0 {
			continue
		}
		if columns == nil {
			n := len(m.Samples[0].Features)
			columns, products = make([]column, n+2), make([]float64, n*(n-1)/2)
		}
		n := len(columns) - 2
		if slices.ContainsFunc(m.Samples, func(s Sample) bool { return len(s.Features) != n }) {
			return nil, fmt.Errorf("frame %d has samples without the window's %d features", m.Frame, n)
		}
		for i := range n {
			columns[i].add(m.Samples, func(s *Sample) float32 { return s.Features[i] })
		}
		addProducts(products, m.Samples)
		side := float32(max(1, min(m.Width, m.Height)))
		columns[n].add(m.Samples, func(s *Sample) float32 { return s.X / side })
		columns[n+1].add(m.Samples, func(s *Sample) float32 { return s.Y / side })
	}
	if columns == nil {
		return nil, ErrNoSamples
	}

	summary := make([]float64, 0, 4*len(columns)+len(products))
	for i, c := range columns {
		mean := c.mean / c.frames
		if i < len(columns)-2 {
			summary = append(summary, mean, c.absolute/c.frames)
		}
		summary = append(summary, root(c.variance/c.frames), root(c.squaredMean/c.frames-mean*mean))
	}
	for _, p := range products {
		summary = append(summary, math.Copysign(root(math.Abs(p)/columns[0].frames), p))
	}
	return summary, nil
}

// addProducts adds one frame's mean product of each pair of features.
func addProducts(products []float64, samples []Sample) {
	share := 1 / float64(len(samples))
	for _, s := range samples {
		pair := 0
		for i, a := range s.Features {
			for _, b := range s.Features[i+1:] {
				products[pair] += share * float64(a) * float64(b)
				pair++
			}
		}
	}
}

// column sums, over frames, each frame's statistics of one value.
type column struct{ frames, mean, squaredMean, absolute, variance float64 }

func (c *column) add(samples []Sample, value func(*Sample) float32) {
	var sum, squares, absolute float64
	for i := range samples {
		v := float64(value(&samples[i]))
		sum, squares, absolute = sum+v, squares+v*v, absolute+math.Abs(v)
	}
	n := float64(len(samples))
	mean := sum / n
	c.frames++
	c.mean += mean
	c.squaredMean += mean * mean
	c.absolute += absolute / n
	c.variance += squares/n - mean*mean
}

// root allows for a variance that rounding has left just below 0.
func root(variance float64) float64 { return math.Sqrt(max(0, variance)) }
