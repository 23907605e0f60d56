package shape

import (
	"image"
	"math"
)

// Cover is a shape laid on a grid of cells.
type Cover struct {
	// Bounds is the smallest rectangle that holds every cell that the shape touches.
	Bounds image.Rectangle
	shares []float32 // of the cells in Bounds, by rows
}

// Row returns the share, from 0 to 1, that the shape covers of each cell of row y, from
// the left of Bounds to its right.
func (c Cover) Row(y int) []float32 {
	return c.shares[(y-c.Bounds.Min.Y)*c.Bounds.Dx():][:c.Bounds.Dx()]
}

// At returns the share that the shape covers of one cell, which may be anywhere.
func (c Cover) At(x, y int) float32 {
	if !image.Pt(x, y).In(c.Bounds) {
		return 0
	}
	return c.Row(y)[x-c.Bounds.Min.X]
}

// Cover lays a valid shape on a picture that is cut into so many columns and rows.
func (s Shape) Cover(columns, rows int) Cover {
	var c Cover
	var boxes []box // in cells
	for b := range s.boxes() {
		b = box{snap(b.left, columns), snap(b.top, rows), snap(b.right, columns), snap(b.bottom, rows)}
		if b.right > b.left && b.bottom > b.top {
			boxes, c.Bounds = append(boxes, b), c.Bounds.Union(b.cells())
		}
	}
	sums := make([]float64, c.Bounds.Dx()*c.Bounds.Dy())
	for _, b := range boxes {
		cells := b.cells()
		for y := cells.Min.Y; y < cells.Max.Y; y++ {
			row, height := sums[(y-c.Bounds.Min.Y)*c.Bounds.Dx():], overlap(b.top, b.bottom, y)
			for x := cells.Min.X; x < cells.Max.X; x++ {
				row[x-c.Bounds.Min.X] += float64(height * overlap(b.left, b.right, x))
			}
		}
	}
	c.shares = make([]float32, len(sums))
	for i, sum := range sums {
		c.shares[i] = float32(sum)
	}
	return c
}

// snap turns a share into cells. An edge that only rounding keeps from a cell's border
// goes on the border, so that the shape does not touch the cell beyond.
func snap(share float64, cells int) float64 {
	at := float64(min(max(share, 0), 1) * float64(cells))
	if border := math.Round(at); math.Abs(at-border) < slack*float64(cells)/4 {
		return border
	}
	return at
}

func (b box) cells() image.Rectangle {
	return image.Rect(int(b.left), int(b.top), int(math.Ceil(b.right)), int(math.Ceil(b.bottom)))
}

func overlap(from, to float64, cell int) float64 {
	return min(to, float64(cell+1)) - max(from, float64(cell))
}
