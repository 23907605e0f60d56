// Package texture says what a picture looks like at a point: the energy of each of a
// few Gabor and double-Gabor filters there.
//
// The picture is taken upright, with square pixels, and area-averaged so that its
// shorter side is [Side] pixels. Beyond its edges the outermost pixels repeat. Each
// filter is given a mean of 0 and a norm of 1, laid with its middle on the point, and
// multiplied by the luma under it, which runs from 0 to 1. The energy is the square of
// the sum. Only the pixels under the filters are read.
//
// The package is plain Go, and gives the same bits on every processor.
package texture
