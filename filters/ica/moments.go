package ica

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/internal/kernel/vec"
)

const (
	momentsBlock = 480 // samples; not a power of two, whose rows would share cache sets
	// Up to this many dimensions a block stays in the cache, where our own dot
	// products beat gonum's BLAS.
	narrowDims = 64
	maxSpread  = 256 // blocks whose sums are held at once
)

// Moments accumulates the mean and covariance of any number of samples in
// constant memory. How the samples are split over calls makes no difference.
type Moments struct {
	count    int64
	origin   []float64 // the first sample; subtracting it keeps the sums small
	sums     []float64
	products *mat.SymDense
	block    []float64 // one row per dimension, and zeros up to a multiple of four
	pending  int
}

// NewMoments returns the moments of no samples.
func NewMoments(dims int) *Moments {
	return &Moments{
		origin:   make([]float64, dims),
		sums:     make([]float64, dims),
		products: mat.NewSymDense(dims, nil),
		block:    make([]float64, (dims+3)/4*4*momentsBlock),
	}
}

// Add takes whole samples.
func (m *Moments) Add(samples []float32) {
	dims := len(m.origin)
	if m.count == 0 && len(samples) > 0 {
		for i := range m.origin {
			m.origin[i] = float64(samples[i])
		}
	}
	for len(samples) > 0 {
		n := min(len(samples)/dims, momentsBlock-m.pending)
		if blocks := min(len(samples)/dims/momentsBlock, maxSpread); m.pending == 0 && dims <= narrowDims && blocks >= 2*minRun {
			n = blocks * momentsBlock
			m.addSpread(samples, blocks)
		} else if m.hold(samples, n); m.pending == momentsBlock {
			m.addBlock(m.sums, m.products)
			m.pending = 0
		}
		samples = samples[n*dims:]
		m.count += int64(n)
	}
}

// hold appends the first n samples to the block.
func (m *Moments) hold(samples []float32, n int) {
	transpose(m.block[m.pending:], momentsBlock, samples, m.origin, n)
	m.pending += n
}

// addSpread sums whole blocks on several cores, and adds them in order, which gives
// the same bits as one core would.
func (m *Moments) addSpread(samples []float32, blocks int) {
	dims := len(m.origin)
	sums, products := make([][]float64, blocks), make([]*mat.SymDense, blocks)
	spread(blocks, func(lo, hi int) {
		block := make([]float64, len(m.block))
		for b := lo; b < hi; b++ {
			sums[b], products[b] = make([]float64, dims), mat.NewSymDense(dims, nil)
			one := Moments{origin: m.origin, block: block}
			one.hold(samples[b*momentsBlock*dims:], momentsBlock)
			one.addBlock(sums[b], products[b])
		}
	})
	for b := range blocks {
		floats.Add(m.sums, sums[b])
		floats.Add(m.products.RawSymmetric().Data, products[b].RawSymmetric().Data)
	}
}

func (m *Moments) addBlock(sums []float64, products *mat.SymDense) {
	dims, into := len(sums), products.RawSymmetric()
	row := func(i int) []float64 { return m.block[i*momentsBlock:][:m.pending] }
	for i := range sums {
		sums[i] += floats.Sum(row(i))
	}
	if dims > narrowDims {
		blas64.Syrk(blas.NoTrans, 1, blas64.General{Rows: dims, Cols: m.pending, Stride: momentsBlock, Data: m.block}, 1, into)
		return
	}
	for j := 0; j < dims; j += 4 {
		end := min(j+4, dims)
		for i := range end {
			dots := vec.FourDots(row(i), m.block[j*momentsBlock:], momentsBlock)
			for k := max(i, j); k < end; k++ {
				into.Data[i*dims+k] += dots[k-j]
			}
		}
	}
}

// Count returns the number of samples added.
func (m *Moments) Count() int64 { return m.count }

// Result returns the mean, and the covariance with Count as its divisor.
func (m *Moments) Result() (mean []float64, covariance *mat.SymDense) {
	dims := len(m.sums)
	mean, covariance = append(mean, m.sums...), mat.NewSymDense(dims, nil)
	covariance.CopySym(m.products)
	if m.pending > 0 {
		m.addBlock(mean, covariance)
	}
	share := 1 / float64(max(1, m.count))
	floats.Scale(share, mean)
	covariance.ScaleSym(share, covariance)
	covariance.SymRankOne(covariance, -1, mat.NewVecDense(dims, mean))
	floats.Add(mean, m.origin)
	return mean, covariance
}
