// Package ica finds principal and independent components.
//
// [Moments] streams the mean and covariance, [Principal] turns them into a
// whitening, and [FastICA] or [Infomax] then finds the square matrix W that makes
//
//	y = W x Whitening x (sample - Mean)
//
// independent. A matrix here has one row per output. Samples are float32, one after
// another; sums over them are float64.
//
// The same input gives the same result on any number of cores. A solver that does
// not converge returns a [*ConvergenceError], never a mere warning.
package ica
