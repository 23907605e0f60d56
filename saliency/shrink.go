package saliency

import (
	"math"

	"github.com/kinesix/kinesix/internal/kernel/box"
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
	"github.com/kinesix/kinesix/picture"
)

// The planes of a Grid.
const (
	luminance = iota
	redGreen
	blueYellow
	components
)

// opponents turns sums of blue, green and red into those planes, with luminance
// from 0 to 1.
var opponents = func() [9]float32 {
	mix := [9]float32{
		0.114, 0.587, 0.299,
		0, -1, 1,
		1, -0.5, -0.5,
	}
	vec.Affine(mix[:], mix[:], 1.0/(255*vec.RowWeight*vec.PixelWeight), 0)
	return mix
}()

// longestRatio caps the grid's longer side, in units of its configured size, so
// that a sliver of a picture does not make a huge grid.
const longestRatio = 8

// Grid is a frame shrunk for analysis: upright, with square cells. The zero value
// is ready for [Shrinker.Shrink].
type Grid struct {
	planes        [components]*plane.Plane
	width, height int // of the picture as shown
	time          float64
}

func (g *Grid) resize(width, height int) {
	if p := g.planes[0]; p != nil && p.Width == width && p.Height == height {
		return
	}
	for i := range g.planes {
		g.planes[i] = plane.New(width, height)
	}
}

// Shrinker area-averages frames to grids.
type Shrinker struct {
	side          int
	rows, columns box.Axis
	pairs         [][2]int16 // the columns' weights, as vec.SumPixels wants them
	starts        []int32
	sums          []int16
	deep          deepShrinker
	stored        Grid // before it is turned upright
}

// NewShrinker returns a Shrinker for a valid Config.
func NewShrinker(config Config) *Shrinker { return &Shrinker{side: config.Grid} }

// Shrink fills dst from the frame, of which it keeps nothing.
func (s *Shrinker) Shrink(dst *Grid, frame *picture.Frame) error {
	if err := frame.Validate(); err != nil {
		return err
	}
	dst.width, dst.height = frame.Size()
	dst.time = frame.Time
	width, height := gridSize(dst.width, dst.height, s.side)
	dst.resize(width, height)
	if frame.Orientation == 0 {
		s.average(dst, frame)
		return nil
	}
	if frame.Orientation&picture.Transpose != 0 {
		width, height = height, width
	}
	s.stored.resize(width, height)
	s.average(&s.stored, frame)
	for i, p := range dst.planes {
		turn(p, s.stored.planes[i], frame.Orientation)
	}
	return nil
}

func gridSize(width, height, side int) (columns, rows int) {
	scale := min(float64(side)/float64(min(width, height)), float64(longestRatio*side)/float64(max(width, height)))
	cells := func(pixels int) int { return max(1, int(math.Round(scale*float64(pixels)))) }
	return cells(width), cells(height)
}

func (s *Shrinker) average(dst *Grid, frame *picture.Frame) {
	y, rg, by := dst.planes[luminance], dst.planes[redGreen], dst.planes[blueYellow]
	s.prepare(frame, y)
	stride, cells := 3*frame.Width, len(s.starts)
	for row, span := range s.rows.Spans {
		vec.SumRows(s.sums[:stride], frame.Pix[span.First*stride:], stride, span.Weights)
		at := row * y.Stride
		vec.SumPixels(y.Pix[at:at+cells], rg.Pix[at:], by.Pix[at:], s.sums, s.starts, s.pairs, &opponents)
	}
	if len(frame.Luminance) > 0 {
		s.deep.average(y, frame)
	}
}

// prepare works out the weights when the frame's size is new.
func (s *Shrinker) prepare(frame *picture.Frame, grid *plane.Plane) {
	if !s.rows.Maps(frame.Height, grid.Height) {
		s.rows = box.New(frame.Height, grid.Height, vec.RowWeight)
	}
	if s.columns.Maps(frame.Width, grid.Width) {
		return
	}
	s.columns = box.New(frame.Width, grid.Width, vec.PixelWeight)
	// Cells without weight fill the last vector.
	cells, pairs := plane.WholeVectors(grid.Width), (s.columns.Widest+1)/2
	s.starts, s.pairs = make([]int32, cells), make([][2]int16, pairs*cells)
	for cell := range cells {
		s.starts[cell] = int32(3 * s.columns.Spans[min(cell, grid.Width-1)].First)
	}
	for cell, span := range s.columns.Spans {
		for k, weight := range span.Weights {
			s.pairs[k/2*cells+cell][k%2] = weight
		}
	}
	s.sums = make([]int16, 3*frame.Width+6*pairs+vec.PixelSlack)
}

func turn(dst, src *plane.Plane, orientation picture.Orientation) {
	origin, right, down := orientation.Steps(src.Width, src.Height, src.Stride)
	for y := range dst.Height {
		row, at := dst.Row(y), origin+y*down
		for x := range row {
			row[x] = src.Pix[at]
			at += right
		}
	}
}
