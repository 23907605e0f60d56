// Package patch reads pictures as linear intensities and draws square patches from
// them for ICA.
//
// A patch is position-centred if its centre of intensity lies at its middle. No
// translation turns one such patch into another, so what is learned from them is what
// translation leaves unchanged. [Image.Positions] finds them, and [Choose] draws a
// [Set], which keeps positions and cuts each patch out only when it is read.
//
// The same pictures, options and seed give the same patches in the same order.
package patch
