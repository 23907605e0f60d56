// Package filters reduces the 24 motion channels to a few features.
//
// A [Bank] is a linear map: features = (channels - mean) x weights. [Orthonormal],
// [Laguerre] and [Mean] are the fixed banks of Mundhenk's "Linear Dimensionality
// Reduction of Motion Information"; [Load] also finds learned banks and bank files.
//
// [Fit] learns a bank from [Samples], which also score banks against each other.
// [Derive] builds a semi-orthonormal bank, and a [Recoverer] works back from features
// to channels.
//
// A channel's index is 6 x direction + scale. The directions are right, up, left
// and down, and the finest scale comes first.
//
// A bank never changes once made, so any number of goroutines may share it.
package filters
