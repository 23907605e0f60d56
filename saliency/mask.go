package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// drawMasks sets every cell that a mask touches to 0.
func drawMasks(open *plane.Plane, masks []Mask) {
	for _, mask := range masks {
		cover := mask.Cover(open.Width, open.Height)
		for y := cover.Bounds.Min.Y; y < cover.Bounds.Max.Y; y++ {
			for i, share := range cover.Row(y) {
				if share > 0 {
					open.Row(y)[cover.Bounds.Min.X+i] = 0
				}
			}
		}
	}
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
	vec.Affine(s.open.Pix, s.open.Pix, 0, 1)
	drawMasks(s.open, masks)
	vec.Affine(s.hidden.Pix, s.open.Pix, -1, 1)
	s.open.Isolate()
	s.openCells = vec.Sum(s.open.Pix)
	return s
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
