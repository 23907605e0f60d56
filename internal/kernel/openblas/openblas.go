// Package openblas sends gonum's large matrix products through OpenBLAS. It needs
// cgo, so only the gabor command and the benchmarks import it.
package openblas

/*
#cgo pkg-config: openblas
#include <cblas.h>
*/
import "C"

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
)

// Use makes OpenBLAS do the products of blas32, blas64 and mat, for the whole
// process. Each runs on its caller's thread, since the callers spread the work.
func Use() {
	C.openblas_set_num_threads(1)
	blas32.Use(products{})
	blas64.Use(products{})
}

// Kernel names the processor that OpenBLAS has chosen its code for.
func Kernel() string { return C.GoString(C.openblas_get_corename()) }

// products leaves all but three routines to gonum.
type products struct{ gonum.Implementation }

func (products) Sgemm(ta, tb blas.Transpose, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	C.cblas_sgemm(C.CblasRowMajor, transpose(ta), transpose(tb), C.int(m), C.int(n), C.int(k), C.float(alpha),
		(*C.float)(first(a, ta, m, k, lda)), C.int(lda), (*C.float)(first(b, tb, k, n, ldb)), C.int(ldb),
		C.float(beta), (*C.float)(first(c, blas.NoTrans, m, n, ldc)), C.int(ldc))
}

func (products) Dgemm(ta, tb blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	C.cblas_dgemm(C.CblasRowMajor, transpose(ta), transpose(tb), C.int(m), C.int(n), C.int(k), C.double(alpha),
		(*C.double)(first(a, ta, m, k, lda)), C.int(lda), (*C.double)(first(b, tb, k, n, ldb)), C.int(ldb),
		C.double(beta), (*C.double)(first(c, blas.NoTrans, m, n, ldc)), C.int(ldc))
}

func (products) Dsyrk(half blas.Uplo, t blas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	var uplo C.enum_CBLAS_UPLO = C.CblasUpper
	if half == blas.Lower {
		uplo = C.CblasLower
	}
	C.cblas_dsyrk(C.CblasRowMajor, uplo, transpose(t), C.int(n), C.int(k), C.double(alpha),
		(*C.double)(first(a, t, n, k, lda)), C.int(lda), C.double(beta), (*C.double)(first(c, blas.NoTrans, n, n, ldc)), C.int(ldc))
}

func transpose(t blas.Transpose) C.enum_CBLAS_TRANSPOSE {
	if t == blas.NoTrans {
		return C.CblasNoTrans
	}
	return C.CblasTrans
}

// first returns the address of a matrix that is rows by columns once t is applied.
// It panics, where C would overrun, if the slice is too short.
func first[T any](data []T, t blas.Transpose, rows, columns, stride int) *T {
	if rows == 0 || columns == 0 {
		return nil
	}
	if t != blas.NoTrans {
		rows, columns = columns, rows
	}
	_ = data[(rows-1)*stride+columns-1]
	return &data[0]
}
