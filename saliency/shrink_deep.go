package saliency

import (
	"slices"

	"github.com/kinesix/kinesix/internal/kernel/box"
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
	"github.com/kinesix/kinesix/picture"
)

// deepShrinker area-averages a frame's full-precision luminance.
type deepShrinker struct {
	rows, columns floatAxis
	sums          []float32
}

// floatAxis is a box.Axis whose weights add up to 1.
type floatAxis struct {
	box.Axis
	weights [][]float32
}

func (a *floatAxis) prepare(pixels, cells int) {
	if a.Maps(pixels, cells) {
		return
	}
	a.Axis, a.weights = box.New(pixels, cells, vec.PixelWeight), make([][]float32, cells)
	for cell, span := range a.Spans {
		for _, weight := range span.Weights {
			a.weights[cell] = append(a.weights[cell], float32(weight)/vec.PixelWeight)
		}
	}
}

func (s *deepShrinker) average(dst *plane.Plane, frame *picture.Frame) {
	s.rows.prepare(frame.Height, dst.Height)
	s.columns.prepare(frame.Width, dst.Width)
	s.sums = slices.Grow(s.sums[:0], frame.Width)[:frame.Width]
	for y, span := range s.rows.Spans {
		vec.Convolve(s.sums, frame.Luminance[span.First*frame.Width:], frame.Width, s.rows.weights[y])
		row := dst.Row(y)
		for x, weights := range s.columns.weights {
			var sum float32
			for i, value := range s.sums[s.columns.Spans[x].First:][:len(weights)] {
				sum += float32(weights[i] * value) // not fused, as in package vec
			}
			row[x] = sum
		}
	}
}
