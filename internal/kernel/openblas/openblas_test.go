package openblas

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

const m, n, k, stride = 97, 441, 130, 450

func agree[T float32 | float64](t *testing.T, ours, theirs func(a, b, c []T)) {
	t.Helper()
	values, random := make([]T, 3*stride*stride), rand.New(rand.NewPCG(1, 1))
	for i := range values {
		values[i] = T(random.NormFloat64())
	}
	a, b, got := values, values[stride*stride:], values[2*stride*stride:]
	want := slices.Clone(got)
	ours(a, b, got)
	theirs(a, b, want)
	if !slices.EqualFunc(got, want, func(x, y T) bool { return math.Abs(float64(x-y)) < 1e-3 }) {
		t.Errorf("kernel %s and gonum disagree on %T", Kernel(), got)
	}
}

func TestProductsAreGonums(t *testing.T) {
	for _, ta := range []blas.Transpose{blas.NoTrans, blas.Trans} {
		for tb, half := range map[blas.Transpose]blas.Uplo{blas.NoTrans: blas.Upper, blas.Trans: blas.Lower} {
			single := func(by blas.Float32) func(a, b, c []float32) {
				return func(a, b, c []float32) { by.Sgemm(ta, tb, m, n, k, 2, a, stride, b, stride, 3, c, stride) }
			}
			double := func(by blas.Float64) func(a, b, c []float64) {
				return func(a, b, c []float64) {
					by.Dgemm(ta, tb, m, n, k, 2, a, stride, b, stride, 3, c, stride)
					by.Dsyrk(half, ta, m, k, 2, a, stride, 3, c, stride)
				}
			}
			agree(t, single(products{}), single(gonum.Implementation{}))
			agree(t, double(products{}), double(gonum.Implementation{}))
		}
	}
}
