package texture

import (
	"math"

	"github.com/kinesix/kinesix/internal/kernel/box"
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
	"github.com/kinesix/kinesix/picture"
)

// Side is the length, in the filters' pixels, of a picture's shorter side.
const Side = 480

// luma turns vec's sums of blue, green and red into a value from 0 to 1.
var luma = [9]float32{0.114 * perSum, 0.587 * perSum, 0.299 * perSum}

const perSum = 1.0 / (255 * vec.RowWeight * vec.PixelWeight)

// Extractor applies a Bank to the frames of one source. It allocates only when their
// size or orientation changes. One goroutine at a time may use it.
//
// It works on the pixels as stored, and turns the filters instead.
type Extractor struct {
	bank         *Bank
	size, stride int // of the patch and of each filter

	shape         shape
	width, height float64 // as shown
	rows, columns box.Axis
	filters       []float32

	patch, unused []float32
	left          int // the first stored column under the patch
	starts        []int32
	pairs         [][2]int16 // the weights of the patch's columns, as vec.SumPixels wants them
	sums          []int16
	touched       byte // stored, so that the compiler keeps the reads
}

// shape is all about a frame that decides which pixels lie under a point.
type shape struct {
	width, height int
	orientation   picture.Orientation
	aspect        float64
}

// NewExtractor returns an Extractor for the bank.
func NewExtractor(bank *Bank) *Extractor {
	size := bank.unit.Size
	stride := plane.WholeVectors(size)
	area := (size*stride + 31) &^ 31 // leaves vec.Dot no odd values
	return &Extractor{
		bank: bank, size: size, stride: stride, filters: make([]float32, area*bank.Len()),
		patch: make([]float32, area), unused: make([]float32, stride), starts: make([]int32, stride),
	}
}

// Energies sets dst[:bank.Len()] to the energies at (x, y), in pixels from the top left
// corner of the picture as a player shows it. The frame must be valid.
func (e *Extractor) Energies(dst []float32, frame *picture.Frame, x, y float32) {
	if s := (shape{frame.Width, frame.Height, frame.Orientation, frame.PixelAspect}); s != e.shape {
		e.shape = s
		e.fit(frame)
	}
	across, down := float64(x)/e.width, float64(y)/e.height
	if frame.Orientation&picture.FlipX != 0 {
		across = 1 - across
	}
	if frame.Orientation&picture.FlipY != 0 {
		down = 1 - down
	}
	if frame.Orientation&picture.Transpose != 0 {
		across, down = down, across
	}
	e.cut(frame, e.firstCell(e.columns, across), e.firstCell(e.rows, down))
	for i := range dst[:e.bank.Len()] {
		response := vec.Dot(e.patch, e.filters[i*len(e.patch):])
		dst[i] = response * response
	}
}

// firstCell returns where the patch starts whose middle is nearest a share of the axis.
func (e *Extractor) firstCell(axis box.Axis, share float64) int {
	return int(math.Floor(float64(share*float64(len(axis.Spans))) - float64(e.size-1)/2))
}

// fit works out the scaled picture's cells, and turns the filters to match.
func (e *Extractor) fit(frame *picture.Frame) {
	width, height := frame.Size()
	e.width, e.height = float64(width), float64(height)
	if frame.Orientation&picture.Transpose != 0 {
		width, height = height, width
	}
	// A sliver of a picture is enlarged less, to keep the tables small.
	scale := min(Side/float64(min(width, height)), picture.MaxSide/float64(max(width, height)))
	cells := func(pixels int) int { return max(1, int(math.Round(scale*float64(pixels)))) }
	e.columns = box.New(frame.Width, cells(width), vec.PixelWeight)
	e.rows = box.New(frame.Height, cells(height), vec.RowWeight)
	pairs := (e.columns.Widest + 1) / 2
	e.pairs = make([][2]int16, pairs*e.stride)
	e.sums = make([]int16, 3*frame.Width+6*pairs+vec.PixelSlack)

	origin, right, down := frame.Orientation.Steps(e.size, e.size, e.stride)
	for i := range e.bank.Len() {
		for j, v := range e.bank.unit.At(i) {
			e.filters[i*len(e.patch)+origin+j%e.size*right+j/e.size*down] = v
		}
	}
}

// cut fills the patch with the cells from (column, row) on.
func (e *Extractor) cut(frame *picture.Frame, column, row int) {
	const vector = 32 // of vec.SumRows, which is slow on what is left over
	stride := 3 * frame.Width
	length := min((e.layColumns(column)+vector-1)/vector*vector, stride)
	offset := min(3*e.left, stride-length)
	sums := e.sums[3*e.left-offset:]
	last := nearest(e.rows, row+e.size-1)
	e.touch(frame.Pix[nearest(e.rows, row).First*stride+offset:(last.First+len(last.Weights))*stride], stride, length)
	for i := range e.size {
		span := nearest(e.rows, row+i)
		vec.SumRows(e.sums[:length], frame.Pix[span.First*stride+offset:], stride, span.Weights)
		vec.SumPixels(e.patch[i*e.stride:][:e.stride], e.unused, e.unused, sums, e.starts, e.pairs, &luma)
	}
	// Taking off one level makes a flat patch's energy exactly 0, not rounding noise.
	vec.Affine(e.patch, e.patch, 1, -e.patch[0])
}

// touch reads a little of each row. They are seldom in the processor's cache, and this
// way it waits for all of them at once.
func (e *Extractor) touch(pix []byte, stride, length int) {
	const line = 64
	var sum byte
	for start := 0; start < len(pix); start += stride {
		for i := 0; i < length; i += line {
			sum += pix[start+i]
		}
		sum += pix[start+length-1]
	}
	e.touched = sum
}

// layColumns sets left, starts and pairs, and returns how many bytes of a row they cover.
func (e *Extractor) layColumns(first int) (length int) {
	clear(e.pairs)
	e.left = nearest(e.columns, first).First
	for i := range e.starts {
		span := nearest(e.columns, first+min(i, e.size-1))
		e.starts[i] = int32(3 * (span.First - e.left))
		for k, weight := range span.Weights {
			e.pairs[k>>1*e.stride+i][k&1] = weight
		}
		length = int(e.starts[i]) + 3*len(span.Weights)
	}
	return length
}

func nearest(axis box.Axis, cell int) *box.Span {
	return &axis.Spans[min(max(cell, 0), len(axis.Spans)-1)]
}
