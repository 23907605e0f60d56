package plane

import "github.com/kinesix/kinesix/internal/kernel/vec"

// Pyramid is a picture at several levels, each half the size of the one before,
// rounded up. All levels share their centre, whether their sides are odd or even,
// so mirroring the picture mirrors every level.
type Pyramid []*Plane

// NewPyramid returns a pyramid of zeros whose level 0 has the given size.
func NewPyramid(width, height, levels int) Pyramid {
	p := make(Pyramid, levels)
	for level := range p {
		p[level] = New(width, height)
		width, height = (width+1)/2, (height+1)/2
	}
	return p
}

// Like returns a pyramid of zeros with p's sizes.
func (p Pyramid) Like() Pyramid { return NewPyramid(p[0].Width, p[0].Height, len(p)) }

// locate returns where position i of fine lies among coarse, which is the given
// number of levels coarser.
func locate(i, fine, coarse, levels int) float32 {
	position := (float32(2*i-fine+1)/float32(int(1)<<levels) + float32(coarse-1)) / 2
	return min(max(position, 0), float32(coarse-1))
}

// Scaler moves pictures between the levels of pyramids of one size.
type Scaler struct {
	wide, row []float32
	// axes[fine][coarse] places one level's columns and rows on another's.
	axes [][][2]axis
}

type axis struct {
	index    []int32
	fraction []float32
}

// NewScaler returns a Scaler for pyramids like p.
func NewScaler(p Pyramid) *Scaler {
	s := &Scaler{
		wide: make([]float32, (p[0].Height/2+2)*p[0].Stride),
		row:  make([]float32, p[0].Stride+2*align),
		axes: make([][][2]axis, len(p)),
	}
	for fine, a := range p {
		s.axes[fine] = make([][2]axis, len(p))
		for coarse := fine; coarse < len(p); coarse++ {
			b := p[coarse]
			s.axes[fine][coarse] = [2]axis{
				newAxis(a.Stride+2*align, a.Width, b.Width, coarse-fine),
				newAxis(a.Height, a.Height, b.Height, coarse-fine),
			}
		}
	}
	return s
}

func newAxis(count, fine, coarse, levels int) axis {
	a := axis{make([]int32, count), make([]float32, count)}
	for i := range count {
		position := locate(i, fine, coarse, levels)
		a.index[i] = int32(position)
		a.fraction[i] = position - float32(a.index[i])
	}
	return a
}

// Build fills the levels of p that are coarser than the given one.
func (s *Scaler) Build(p Pyramid, from int) {
	for level := from + 1; level < len(p); level++ {
		s.Reduce(p[level], p[level-1])
	}
}

// Reduce blurs and halves src into dst, the next level.
func (s *Scaler) Reduce(dst, src *Plane) {
	// An odd side keeps its even pixels; an even side, the points between pairs.
	taps := func(side int) []float32 {
		if side%2 == 1 {
			return Binomial5
		}
		return binomial6
	}
	src.Extend()
	down, across := taps(src.Height), taps(src.Width)
	row := s.row[:src.Stride]
	for y := range dst.Height {
		vec.Convolve(row, src.from(-fringe, 2*y-fringe), src.Stride, down)
		vec.Decimate(dst.Pix[y*dst.Stride:][:WholeVectors(dst.Width)], s.row, across)
	}
}

// Expand interpolates src, of level coarse, into dst, of level fine. Its padding
// repeats its last column.
func (s *Scaler) Expand(dst *Plane, fine int, src *Plane, coarse int) {
	s.ExpandWindow(dst, 0, 0, fine, src, coarse)
}

// ExpandWindow is Expand for the part of level fine that dst covers when its top
// left corner is at (left, top).
func (s *Scaler) ExpandWindow(dst *Plane, left, top, fine int, src *Plane, coarse int) {
	across, down := &s.axes[fine][coarse][0], &s.axes[fine][coarse][1]
	rows, stride := down.index[top:top+dst.Height], dst.Stride
	first, end := int(rows[0]), min(int(rows[dst.Height-1])+2, src.Height)
	vec.Stretch(s.wide[first*stride:end*stride], src.from(0, first), src.Stride, across.index[left:left+stride], across.fraction[left:])
	vec.MixRows(dst.Pix, s.wide, stride, rows, down.fraction[top:])
}

// At interpolates a level at the point that is (x, y) on level 0.
func (s *Scaler) At(p Pyramid, level, x, y int) float32 {
	across, down, src := &s.axes[0][level][0], &s.axes[0][level][1], p[level]
	return vec.Bilinear(src.from(int(across.index[x]), int(down.index[y])), src.Stride, across.fraction[x], down.fraction[y])
}

// RowAt gives what At does for every x of a row. dst has the stride of level 0.
func (s *Scaler) RowAt(dst []float32, p Pyramid, level, y int) {
	across, down, src := &s.axes[0][level][0], &s.axes[0][level][1], p[level]
	two := s.wide[:2*len(dst)]
	vec.Stretch(two, src.from(0, int(down.index[y])), src.Stride, across.index[:len(dst)], across.fraction)
	vec.Lerp(dst, two, two[len(dst):], down.fraction[y])
}
