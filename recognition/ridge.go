package recognition

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// packed is a vector in a quarter of the memory.
type packed struct {
	values []int8
	scale  float32
}

func pack(vector []float32) packed {
	var largest float32
	for _, v := range vector {
		largest = max(largest, v, -v)
	}
	p := packed{make([]int8, len(vector)), largest / 127}
	if largest > 0 {
		for i, v := range vector {
			p.values[i] = int8(int(v/p.scale+128.5) - 128)
		}
	}
	return p
}

func (p packed) unpack() []float32 {
	vector := make([]float32, len(p.values))
	for i, v := range p.values {
		vector[i] = float32(v) * p.scale
	}
	return vector
}

// examples is a matrix with a row for each vector to learn from.
type examples []packed

// A tile of the matrix fits the processor's cache, and its width is what vec.Convolve
// does in one sweep.
const tileWidth, tileHeight = 96, 512

// combine returns, for each list of coefficients, that weighted sum of the examples.
func (x examples) combine(coefficients [][]float32) [][]float32 {
	return tiledProduct(coefficients, len(x[0].values), func(tile []float32, top, bottom, left, right int) {
		for i, example := range x[top:bottom] {
			row := tile[i*tileWidth:][:right-left]
			for j, v := range example.values[left:right] {
				row[j] = float32(v) * example.scale
			}
		}
	})
}

// project returns, for each list of weights, its dot product with every example.
func (x examples) project(weights [][]float32) [][]float32 {
	return tiledProduct(weights, len(x), func(tile []float32, top, bottom, left, right int) {
		for j, example := range x[left:right] {
			for i, v := range example.values[top:bottom] {
				tile[i*tileWidth+j] = float32(v) * example.scale
			}
		}
	})
}

// tiledProduct multiplies rows by a matrix of the given width, of which fill supplies a
// tile at a time. The result does not depend on the number of cores.
func tiledProduct(rows [][]float32, width int, fill func(tile []float32, top, bottom, left, right int)) [][]float32 {
	product, height := newRows(len(rows), width), len(rows[0])
	var workers errgroup.Group
	for worker, count := 0, runtime.GOMAXPROCS(0); worker < count; worker++ {
		workers.Go(func() error {
			tile, part := make([]float32, tileWidth*tileHeight), make([]float32, tileWidth)
			for left := worker * tileWidth; left < width; left += count * tileWidth {
				right := min(left+tileWidth, width)
				for top := 0; top < height; top += tileHeight {
					bottom := min(top+tileHeight, height)
					fill(tile, top, bottom, left, right)
					for i, row := range rows {
						vec.Convolve(part, tile, tileWidth, row[top:bottom])
						sum := product[i][left:right]
						vec.Combine(sum, sum, part, 1, 1)
					}
				}
			}
			return nil
		})
	}
	_ = workers.Wait() // none fails
	return product
}

func newRows(count, width int) [][]float32 {
	rows := make([][]float32, count)
	for i := range rows {
		rows[i] = make([]float32, width)
	}
	return rows
}

// regression is one ridge regression on the examples.
type regression struct {
	// target has the wanted score of each example, and penalty how little a miss there
	// counts. An example whose penalty is 0 is left out, and has no part in the result.
	target, penalty []float32
	// oddWeight, from 0 to 1, is how much the odd half of the vectors counts.
	oddWeight float32

	// These are the result. The scores are of all examples, including those left out.
	weights, scores []float32
	bias            float32
}

// solve finds the coefficients a in (X W Xᵀ + 1 + penalty) a = target by conjugate
// gradients. That never forms the matrix, whose size would be the square of the number
// of examples. The regressions go in step, so that they share each pass over the examples.
func (x examples) solve(ctx context.Context, all []*regression) error {
	const tolerance, mostSteps = 3e-3, 200
	type search struct {
		*regression
		coefficients, residual, direction []float32
		miss, goal                        float32 // squared lengths of the residual
	}
	var open []*search
	coefficients := newRows(len(all), len(x))
	for i, r := range all {
		s := &search{regression: r, coefficients: coefficients[i], residual: make([]float32, len(x))}
		copy(s.residual, r.target)
		r.leaveOut(s.residual)
		s.direction, s.miss = append(s.direction, s.residual...), vec.Dot(s.residual, s.residual)
		s.goal = tolerance * tolerance * s.miss
		open = append(open, s)
	}
	for range mostSteps {
		var searches []*search
		var regressions []*regression
		var directions [][]float32
		for _, s := range open {
			if s.miss > s.goal {
				searches, regressions, directions = append(searches, s), append(regressions, s.regression), append(directions, s.direction)
			}
		}
		if open = searches; len(open) == 0 || ctx.Err() != nil {
			break
		}
		x.evaluate(regressions, directions)
		for _, s := range open {
			change, before := s.scores, s.miss
			s.leaveOut(change)
			for i, d := range s.direction {
				change[i] += s.penalty[i] * d
			}
			step := before / vec.Dot(s.direction, change)
			vec.Combine(s.coefficients, s.coefficients, s.direction, 1, step)
			vec.Combine(s.residual, s.residual, change, 1, -step)
			s.miss = vec.Dot(s.residual, s.residual)
			vec.Combine(s.direction, s.residual, s.direction, 1, s.miss/before)
		}
	}
	x.evaluate(all, coefficients)
	return ctx.Err()
}

// evaluate sets the results that follow from each regression's coefficients.
func (x examples) evaluate(regressions []*regression, coefficients [][]float32) {
	weights := x.combine(coefficients)
	for i, r := range regressions {
		_, odd := halves(weights[i])
		vec.Affine(odd, odd, r.oddWeight, 0)
		r.weights, r.bias = weights[i], vec.Sum(coefficients[i])
	}
	for i, scores := range x.project(weights) {
		vec.Affine(scores, scores, 1, regressions[i].bias)
		regressions[i].scores = scores
	}
}

func (r *regression) leaveOut(values []float32) {
	for i, penalty := range r.penalty {
		if penalty == 0 {
			values[i] = 0
		}
	}
}
