package ica

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/internal/kernel/dense"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// whiteBlock samples of six components, and their scratch rows, fit the first-level cache.
const whiteBlock = 31 * 32

// white is whitened data in blocks, each with a row per component, so that every
// loop over it runs along the samples.
type white struct {
	blocks        [][]float32
	samples, dims int
	derivatives   func(g, slope, y []float32)
	y, g, slope   [whiteBlock]float32
}

func whiten(p Problem, contrast Contrast) *white {
	samples, _ := p.Data.Dims()
	dims, _ := p.Whitening.Dims()
	z := &white{samples: samples, dims: dims, derivatives: derivatives[contrast]}
	z.blocks = make([][]float32, (samples+whiteBlock-1)/whiteBlock)
	spread(len(z.blocks), func(lo, hi int) { z.fill(p, lo, hi) })
	return z
}

// fill whitens blocks lo to hi.
func (z *white) fill(p Problem, lo, hi int) {
	// Samples are turned from rows to columns a strip at a time, in rows padded so
	// that they do not share cache sets.
	const strip, stride = 256, 256 + 16
	_, width := p.Data.Dims()
	filters, mean := dense.Convert[float32](mat.DenseCopyOf(p.Whitening).RawMatrix().Data), dense.Convert[float32](p.Mean)
	raw, turned := make([]float32, strip*width), make([]float32, stride*width)
	for b := lo; b < hi; b++ {
		size := min(whiteBlock, z.samples-b*whiteBlock)
		z.blocks[b] = make([]float32, size*z.dims)
		for at := 0; at < size; at += strip {
			n := min(strip, size-at)
			p.Data.Block(raw[:n*width], b*whiteBlock+at)
			transpose(turned, stride, raw, mean, n)
			for i := range z.dims {
				vec.Convolve(z.blocks[b][i*size+at:][:n], turned, stride, filters[i*width:][:width])
			}
		}
	}
}

// Whitened returns the same problem with its data whitened and held in memory,
// which speeds up Infomax when there are far fewer components than dimensions.
func (p Problem) Whitened() Problem {
	z := whiten(p, "")
	values := make([]float32, 0, z.samples*z.dims)
	for _, block := range z.blocks {
		n := len(block) / z.dims
		for sample := range n {
			for i := range z.dims {
				values = append(values, block[i*n+sample])
			}
		}
	}
	return Problem{Data: Samples{values, z.dims}, Mean: make([]float64, z.dims), Whitening: dense.Identity(z.dims)}
}

// each calls visit for every block and every row i of w, with that row's output y
// and the contrast's derivatives at y.
func (z *white) each(w *mat.Dense, visit func(block []float32, i int, y, g, slope []float32)) {
	rows, _ := w.Dims()
	weights := dense.Convert[float32](w.RawMatrix().Data)
	for _, block := range z.blocks {
		n := len(block) / z.dims
		y, g, slope := z.y[:n], z.g[:n], z.slope[:n]
		for i := range rows {
			vec.Convolve(y, block, n, weights[i*z.dims:][:z.dims])
			z.derivatives(g, slope, y)
			visit(block, i, y, g, slope)
		}
	}
}

// fixedPoint returns FastICA's update of each row w: E[z g(y)] - E[g'(y)] w.
func (z *white) fixedPoint(w *mat.Dense) *mat.Dense {
	rows, _ := w.Dims()
	next := mat.NewDense(rows, z.dims, nil)
	z.each(w, func(block []float32, i int, y, g, slope []float32) {
		sums, slopes := next.RawRowView(i), float64(vec.Sum(slope))
		for j, weight := range w.RawRowView(i) {
			sums[j] += float64(vec.Dot(g, block[j*len(y):])) - slopes*weight
		}
	})
	next.Scale(1/float64(z.samples), next)
	return next
}

// curvatures returns, at (i, j), the second derivative of how Gaussian output
// i is as it turns towards output j. At a solution these are positive.
func (z *white) curvatures(w *mat.Dense) *mat.Dense {
	weights := dense.Convert[float32](w.RawMatrix().Data)
	h, departures := mat.NewDense(z.dims, z.dims, nil), make([]float64, z.dims)
	squares := make([]float32, z.dims*whiteBlock)
	z.each(w, func(block []float32, i int, y, g, slope []float32) {
		beta := float64(vec.Dot(y, g))
		departures[i] += float64(vec.Sum(slope)) - beta
		for j := range z.dims {
			square := squares[j*whiteBlock:][:len(y)]
			if i == 0 {
				vec.Convolve(square, block, len(y), weights[j*z.dims:][:z.dims])
				vec.Mul(square, square, square)
			}
			h.RawRowView(i)[j] += float64(vec.Dot(slope, square)) - beta
		}
	})
	h.Apply(func(i, _ int, v float64) float64 {
		if departures[i] < 0 {
			return -v
		}
		return v
	}, h)
	return h
}

// negentropy returns how far from Gaussian the output of the single row w is, by
// the approximation of Hyvärinen (1998). Unlike the contrasts, it sees skew too.
func (z *white) negentropy(w *mat.Dense) float64 {
	var odd, even float64
	z.each(w, func(_ []float32, _ int, y, bell, _ []float32) {
		vec.Mul(bell, y, y)
		vec.Affine(bell, bell, -0.5, 0)
		vec.Exp(bell, bell)
		odd += float64(vec.Dot(y, bell)) / float64(z.samples)
		even += float64(vec.Sum(bell)) / float64(z.samples)
	})
	even -= math.Sqrt(0.5)
	return 36/(8*math.Sqrt(3)-9)*odd*odd + 24/(16*math.Sqrt(3)-27)*even*even
}

func rowsOf(w *mat.Dense, lo, hi int) *mat.Dense {
	_, columns := w.Dims()
	return w.Slice(lo, hi, 0, columns).(*mat.Dense)
}
