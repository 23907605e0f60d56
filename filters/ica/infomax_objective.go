package ica

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/internal/kernel/dense"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

const (
	infomaxBlock = 2016 // samples
	// The blocks are dealt to a fixed number of shards, whose sums are added in
	// order, so that the number of cores does not change the result.
	shards = 8
	// The Hessian only guides the search, so about this many blocks are enough for it.
	hessianBlocks = 32
)

// objective is infomax's loss, -log|det W| + E[Σ ρ(y)], where the score ρ' is
// tanh(gain y), or y - tanh(gain y) for an output with light tails.
type objective struct {
	Problem
	gain    float32
	light   []bool
	scratch sync.Pool // of *blocks
}

// blocks is a shard's working memory.
type blocks struct{ x, y, score, slope, square blas32.General }

func newBlocks(k, dims int) *blocks {
	matrix := func(rows, columns int) blas32.General {
		return blas32.General{Rows: rows, Cols: columns, Stride: columns, Data: make([]float32, rows*columns)}
	}
	return &blocks{matrix(infomaxBlock, dims), matrix(k, infomaxBlock), matrix(k, infomaxBlock), matrix(k, infomaxBlock), matrix(k, k)}
}

// point is the objective at one unmixing matrix. Matrices are row-major slices. Each
// shard fills one with totals, which averages adds up and turns into means.
type point struct {
	w    *mat.Dense
	loss float64
	// gradient is relative, for steps W + E W: E[ρ'(y) yᵀ] - I.
	gradient []float64
	// hessian is E[ρ"(yᵢ) yⱼ²], the approximation H2 of Ablin, Cardoso and Gramfort (2018).
	hessian        []float64
	hessianSamples int
	// With u = gain y and t = tanh u, each output's E[t²], E[u²] and E[ut] tell how heavy its tails are.
	tt, uu, ut []float64
}

func newPoint(k int) *point {
	vector := func(n int) []float64 { return make([]float64, n) }
	return &point{gradient: vector(k * k), hessian: vector(k * k), tt: vector(k), uu: vector(k), ut: vector(k)}
}

func (p *point) add(other *point) {
	p.loss += other.loss
	p.hessianSamples += other.hessianSamples
	floats.Add(p.gradient, other.gradient)
	floats.Add(p.hessian, other.hessian)
	floats.Add(p.tt, other.tt)
	floats.Add(p.uu, other.uu)
	floats.Add(p.ut, other.ut)
}

// at reads the data once.
func (o *objective) at(ctx context.Context, w *mat.Dense, withHessian bool) (*point, error) {
	p, err := o.averages(ctx, o.Data, w, withHessian)
	if err == nil {
		logDet, _ := mat.LogDet(w)
		p.loss -= logDet
	}
	return p, err
}

// averages is at for any samples, but leaves the determinant out of the loss.
func (o *objective) averages(ctx context.Context, data Data, w *mat.Dense, withHessian bool) (*point, error) {
	samples, dims := data.Dims()
	k := len(o.light)
	filters := blas32.General{Rows: k, Cols: dims, Stride: dims, Data: dense.Convert[float32](o.Filters(w).RawMatrix().Data)}
	parts := make([]*point, min(shards, (samples+infomaxBlock-1)/infomaxBlock))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for shard := range parts {
		workers.Go(func() error {
			parts[shard] = o.sumShard(ctx, data, filters, shard, withHessian)
			return ctx.Err()
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	p, n := parts[0], float64(samples)
	for _, part := range parts[1:] {
		p.add(part)
	}
	p.w, p.loss = w, p.loss/n
	for _, totals := range [][]float64{p.gradient, p.tt, p.uu, p.ut} {
		floats.Scale(1/n, totals)
	}
	floats.Scale(1/float64(max(1, p.hessianSamples)), p.hessian)
	for i := range k {
		p.gradient[i*k+i]--
	}
	return p, nil
}

func (o *objective) sumShard(ctx context.Context, data Data, filters blas32.General, shard int, withHessian bool) *point {
	samples, dims := data.Dims()
	k, mean := filters.Rows, dense.Convert[float32](o.Mean)
	s := newPoint(k)
	memory, _ := o.scratch.Get().(*blocks)
	if memory == nil {
		memory = newBlocks(k, dims)
	}
	defer o.scratch.Put(memory)
	x, y, score, slope, square := memory.x, memory.y, memory.score, memory.slope, memory.square
	addProduct := func(total []float64, a, b blas32.General) {
		blas32.Gemm(blas.NoTrans, blas.Trans, 1, a, b, 0, square)
		for i, v := range square.Data {
			total[i] += float64(v)
		}
	}

	hessianStride := max(1, samples/(infomaxBlock*hessianBlocks))
	for block := shard; block*infomaxBlock < samples && ctx.Err() == nil; block += shards {
		n := min(infomaxBlock, samples-block*infomaxBlock)
		x.Rows, y.Cols, score.Cols, slope.Cols = n, n, n, n
		data.Block(x.Data[:n*dims], block*infomaxBlock)
		for i := range n {
			sample := x.Data[i*dims:][:dims]
			vec.Combine(sample, sample, mean, 1, -1)
		}
		blas32.Gemm(blas.NoTrans, blas.Trans, 1, filters, x, 0, y)
		for i := range k {
			at := i * infomaxBlock
			o.density(s, i, score.Data[at:][:n], slope.Data[at:][:n], y.Data[at:][:n])
		}
		addProduct(s.gradient, score, y)
		if withHessian && block%hessianStride == 0 {
			vec.Mul(y.Data, y.Data, y.Data)
			addProduct(s.hessian, slope, y)
			s.hessianSamples += n
		}
	}
	return s
}

// density adds output i's loss to s, and sets score = ρ'(y) and slope = ρ"(y).
func (o *objective) density(s *point, i int, score, slope, y []float32) {
	u, t := slope, score
	vec.Affine(u, y, o.gain, 0)
	vec.LogCosh(t, u)
	loss := float64(vec.Sum(t) / o.gain)
	vec.Tanh(t, u)
	s.tt[i] += float64(vec.Dot(t, t))
	s.uu[i] += float64(vec.Dot(u, u))
	s.ut[i] += float64(vec.Dot(u, t))

	vec.Mul(slope, t, t)
	vec.Affine(slope, slope, -o.gain, o.gain)
	if o.light[i] {
		loss = float64(vec.Dot(y, y))/2 - loss
		vec.Combine(score, y, t, 1, -1)
		vec.Affine(slope, slope, -1, 1)
	}
	s.loss += loss
}
