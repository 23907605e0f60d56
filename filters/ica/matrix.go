package ica

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/internal/kernel/dense"
)

// Amari returns how far unmixing is from undoing mixing, up to the order and scale
// of the sources: 0 if it does, and at most 1.
func Amari(unmixing, mixing mat.Matrix) float64 {
	p := dense.Product(unmixing, mixing)
	n, _ := p.Dims()
	var sum float64
	for i := range n {
		for _, line := range [][]float64{mat.Row(nil, i, p), mat.Col(nil, i, p)} {
			sum += floats.Norm(line, 1)/floats.Norm(line, math.Inf(1)) - 1
		}
	}
	return sum / float64(2*n*max(1, n-1))
}

// Decorrelate replaces w by the nearest matrix with orthonormal rows. It reports
// false if w is not finite.
func Decorrelate(w *mat.Dense) bool {
	var svd mat.SVD
	if sum := mat.Sum(w); math.IsNaN(sum) || math.IsInf(sum, 0) || !svd.Factorize(w, mat.SVDThin) {
		return false
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	w.Mul(&u, v.T())
	return true
}

// transpose writes n samples, less origin, to dst: a row for each dimension, stride apart.
func transpose[T float32 | float64](dst []T, stride int, samples []float32, origin []T, n int) {
	dims, i := len(origin), 0
	for ; i+4 <= dims; i += 4 { // four rows share the loop's checks
		a, b, c, d := dst[i*stride:][:n], dst[(i+1)*stride:][:n], dst[(i+2)*stride:][:n], dst[(i+3)*stride:][:n]
		oa, ob, oc, od := origin[i], origin[i+1], origin[i+2], origin[i+3]
		for j, at := 0, i; j < n; j, at = j+1, at+dims {
			x := samples[at : at+4 : at+4]
			a[j], b[j], c[j], d[j] = T(x[0])-oa, T(x[1])-ob, T(x[2])-oc, T(x[3])-od
		}
	}
	for ; i < dims; i++ {
		for j := range n {
			dst[i*stride+j] = T(samples[j*dims+i]) - origin[i]
		}
	}
}
