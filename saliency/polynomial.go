package saliency

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// How many of the terms 1, x, y, x², xy and y² each kind of motion takes. The last three
// are for a wide lens, a slanting ground and a rolling shutter.
const (
	shiftTerms  = 1
	affineTerms = 3
	terms       = 6
)

// powers holds each term's powers of x and y.
var powers = [terms][2]int{{0, 0}, {1, 0}, {0, 1}, {2, 0}, {1, 1}, {0, 2}}

// polynomial is a smooth velocity over the picture: the weights of the terms, for
// rightward and for downward motion, in pixels of the map's level a step. x and y run
// from -1 to 1 across the picture.
type polynomial [2][terms]float32

// typicalSpeed is about the root mean square over the picture.
func (p *polynomial) typicalSpeed() float32 {
	var sum float32
	for _, c := range p {
		mean := c[0] + (c[3]+c[5])/3
		sum += float32(mean*mean) + (float32(c[1]*c[1])+float32(c[2]*c[2]))/3
	}
	return vec.Sqrt(sum)
}

// centred returns where pixel i of size lies, from -1 to 1.
func centred(i, size int) float32 { return float32(2*i+1-size) / float32(size) }

// monomials holds x^i y^j at a list of points, as [i][j].
type monomials [5][5][]float32

// add appends a point, with its monomials up to the given degree.
func (m *monomials) add(x, y float32, degree int) {
	for i, xi := 0, float32(1); i <= degree; i, xi = i+1, xi*x {
		for j, product := 0, xi; i+j <= degree; j, product = j+1, product*y {
			m[i][j] = append(m[i][j], product)
		}
	}
}

// evaluate sets u and v to a polynomial's values at the points.
func (m *monomials) evaluate(u, v []float32, p *polynomial) {
	for axis, dst := range [...][]float32{u, v} {
		c := &p[axis]
		vec.Quadratic(dst, m[1][0], m[0][1], c[0], c[1], c[2], c[3], c[4], c[5])
	}
}

// leastSquares fits polynomials. It holds the memory of the normal equations.
type leastSquares struct {
	matrix [2 * terms * 2 * terms]float64
	right  [2 * terms]float64
}

// fit returns the polynomial of count terms that best solves, at each point,
// [xx, xy; xy, yy] velocity = (p, q).
func (l *leastSquares) fit(at *monomials, count int, xx, xy, yy, p, q []float32) (model polynomial) {
	// Ridges, as shares of the total weight, hold at 0 what the picture does not show, and
	// keep the squares from bending toward a large mover.
	const slightRidge, squareRidge = 1e-4, 3e-3

	var sums [5][5][3]float64
	degree := 2 * (powers[count-1][0] + powers[count-1][1])
	for i := range degree + 1 {
		for j := range degree + 1 - i {
			sums[i][j] = [3]float64{float64(vec.Dot(xx, at[i][j])), float64(vec.Dot(xy, at[i][j])), float64(vec.Dot(yy, at[i][j]))}
		}
	}
	n, total := 2*count, sums[0][0][0]+sums[0][0][2]+tiny
	for i, a := range powers[:count] {
		for j, b := range powers[:count] {
			sum := sums[a[0]+b[0]][a[1]+b[1]]
			l.matrix[i*n+j], l.matrix[i*n+count+j], l.matrix[(count+i)*n+count+j] = sum[0], sum[1], sum[2]
		}
		ridge := float64(total * slightRidge)
		if i >= affineTerms {
			ridge = float64(total * squareRidge)
		}
		l.matrix[i*n+i] += ridge
		l.matrix[(count+i)*n+count+i] += ridge
		l.right[i], l.right[count+i] = float64(vec.Dot(p, at[a[0]][a[1]])), float64(vec.Dot(q, at[a[0]][a[1]]))
	}
	factor, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: l.matrix[:n*n]})
	if !ok {
		return model
	}
	lapack64.Potrs(factor, blas64.General{Rows: n, Cols: 1, Stride: 1, Data: l.right[:n]})
	for i := range count {
		model[0][i], model[1][i] = float32(l.right[i]), float32(l.right[count+i])
	}
	return model
}
