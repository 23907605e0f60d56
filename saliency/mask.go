package saliency

import (
	"fmt"
	"math"

	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// Mask is a rectangle to ignore, such as a clock overlay. Its measures are shares
// of the upright picture's width and height, from the top left.
type Mask struct {
	X      float64 `yaml:"x"`
	Y      float64 `yaml:"y"`
	Width  float64 `yaml:"width"`
	Height float64 `yaml:"height"`
}

// slack forgives the rounding in sums such as 0.7 + 0.3.
const slack = 1e-9

func (m Mask) validate() error {
	inside := m.X >= 0 && m.Y >= 0 && m.Width > 0 && m.Height > 0 && m.X+m.Width <= 1+slack && m.Y+m.Height <= 1+slack
	return check("masks", inside, fmt.Sprintf(
		"has x %v, y %v, width %v, height %v; a mask has an area and lies inside the picture, whose sides count as 1",
		m.X, m.Y, m.Width, m.Height))
}

// stencil is the masks on the grid. A nil stencil masks nothing.
type stencil struct {
	open, hidden *plane.Plane // 1 and 0, or 0 and 1
	openCells    float32
}

func newStencil(masks []Mask, width, height int) *stencil {
	if len(masks) == 0 {
		return nil
	}
	s := &stencil{open: plane.New(width, height), hidden: plane.New(width, height)}
	for _, m := range masks {
		left, right := cellsTouched(m.X, m.Width, width)
		top, bottom := cellsTouched(m.Y, m.Height, height)
		for y := top; y < bottom; y++ {
			row := s.hidden.Row(y)[left:right]
			vec.Affine(row, row, 0, 1)
		}
	}
	vec.Affine(s.open.Pix, s.hidden.Pix, -1, 1)
	s.open.Isolate()
	s.openCells = vec.Sum(s.open.Pix)
	return s
}

func cellsTouched(start, length float64, cells int) (first, end int) {
	end = min(int(math.Ceil((start+length-slack)*float64(cells))), cells)
	return min(int((start+slack)*float64(cells)), end), end
}

// paintOver gives the masked cells the mean of the others, so that what happens
// there reaches no channel at any scale.
func (s *stencil) paintOver(p *plane.Plane) {
	if s == nil {
		return
	}
	s.erase(p)
	vec.Combine(p.Pix, p.Pix, s.hidden.Pix, 1, vec.Sum(p.Pix)/max(s.openCells, 1))
}

// erase sets the masked cells to 0.
func (s *stencil) erase(p *plane.Plane) {
	if s != nil {
		vec.Mul(p.Pix, p.Pix, s.open.Pix)
	}
}
