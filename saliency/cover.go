package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// cover is what hides the scene: the user's masks, and the bars and overlays found.
type cover struct {
	scaler   *plane.Scaler
	unmasked *plane.Plane
	masked   bool
	bars     [4]int
	overlays *overlays

	hides    bool
	revision int           // rises whenever the cover changes
	open     plane.Pyramid // the share of each pixel that is not hidden
	weights  plane.Pyramid // how far each pixel counts toward a velocity
	work     plane.Pyramid

	// On the map's level, visible is 1 where none of a pixel's cells is hidden, and
	// inside is near 1 only where nothing near it is.
	visible, inside *plane.Plane
}

func newCover(like plane.Pyramid, scaler *plane.Scaler, masks []Mask) *cover {
	c := &cover{
		scaler: scaler, unmasked: like[0].Like(), masked: len(masks) > 0, overlays: newOverlays(like, scaler),
		open: like.Like(), weights: like.Like(), work: like.Like(),
	}
	like[mapLevel].Allocate(&c.visible, &c.inside)
	c.unmasked.Fill(1)
	drawMasks(c.unmasked, masks)
	c.update()
	return c
}

// reset forgets what was found in another source.
func (c *cover) reset() {
	if c.overlays.reset() {
		c.update()
	}
}

func (c *cover) setBars(widths [4]int) {
	if widths != c.bars {
		c.bars = widths
		c.update()
	}
}

func (c *cover) update() {
	c.revision++
	c.hides = c.masked || c.bars != [4]int{} || c.overlays.any()
	open := c.open[0]
	copy(open.Pix, c.unmasked.Pix)
	drawBars(open, c.bars)
	c.overlays.draw(open)
	c.scaler.Build(c.open, 0)

	for y := range c.visible.Height {
		row, upper, lower := c.visible.Row(y), open.Row(2*y), open.Row(min(2*y+1, open.Height-1))
		for x := range row {
			right := min(2*x+1, open.Width-1)
			row[x] = upper[2*x] * upper[right] * lower[2*x] * lower[right]
		}
	}
	for level := mapLevel; level < len(c.open); level++ {
		// A pixel counts only if nearly all that it was made from is open.
		weight := c.weights[level]
		copy(weight.Pix, c.open[level].Pix)
		if level <= contrastLevel {
			weight.Erode(c.work[level])
		}
		vec.Mul(weight.Pix, weight.Pix, weight.Pix)
		vec.Mul(weight.Pix, weight.Pix, weight.Pix)
	}
	// Not quite 0, so that a narrow slit between masks still gets its samples.
	const slit = 1e-6
	vec.Affine(c.inside.Pix, c.weights[mapLevel].Pix, 2, -1)
	vec.Clamp(c.inside.Pix, c.inside.Pix, slit, 1)
	vec.Mul(c.inside.Pix, c.inside.Pix, c.visible.Pix)
	for _, level := range c.open {
		level.Isolate()
	}
}

// build fills a pyramid from its level 0, and leaves every level extended. What is hidden
// is replaced by a smooth continuation of what lies around it, so that it reaches no
// scale and has no edge.
func (c *cover) build(p plane.Pyramid) {
	top := len(p) - 1
	if !c.hides {
		c.scaler.Build(p, 0)
		p[top].Extend()
		return
	}
	vec.Mul(p[0].Pix, p[0].Pix, c.open[0].Pix)
	c.scaler.Build(p, 0)
	for level := top; level >= 0; level-- {
		p[level].Isolate()
		if level == top {
			c.work[level].Fill(vec.Sum(p[level].Pix) / (vec.Sum(c.open[level].Pix) + tiny))
		} else {
			c.scaler.Expand(c.work[level], level, p[level+1], level+1)
		}
		vec.FillIn(p[level].Pix, c.open[level].Pix, c.work[level].Pix)
		p[level].Extend()
	}
}
