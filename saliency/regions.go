package saliency

import (
	"slices"

	"github.com/kinesix/kinesix/internal/kernel/vec"
	"github.com/kinesix/kinesix/shape"
)

// footprint is a region on the Field: the patches of cells that it touches, with the share
// that it covers of each cell. Summing them costs in proportion to the region's area, and
// no cell outside the region has any part in the result.
type footprint struct {
	starts  []int32
	weights [][vec.PatchWidth]float32
}

func newFootprint(s shape.Shape, f *Field) (p footprint) {
	cover := s.Cover(f.Width, f.Height)
	for y := cover.Bounds.Min.Y; y < cover.Bounds.Max.Y; y++ {
		for row, x := cover.Row(y), 0; x < len(row); {
			if row[x] == 0 {
				x++
				continue
			}
			// A patch may reach into the row's padding, with weights of 0.
			var weights [vec.PatchWidth]float32
			column := cover.Bounds.Min.X + x
			start := min(column, f.Stride-vec.PatchWidth)
			p.starts = append(p.starts, int32(y*f.Stride+start))
			x += copy(weights[column-start:], row[x:])
			p.weights = append(p.weights, weights)
		}
	}
	return p
}

// amount is zero if nothing of the footprint is visible.
func (p footprint) amount(f *Field) Amount {
	if len(p.starts) == 0 {
		return Amount{}
	}
	sums := vec.SumPatches(p.starts, p.weights, f.Visible, f.Speed, f.VX, f.VY, f.Moving)
	area := sums[4]
	if area == 0 {
		return Amount{}
	}
	unit := f.PixelsPerSecond / area
	return Amount{Speed: unit * sums[0], VX: unit * sums[1], VY: unit * sums[2], Moving: sums[3] / area}
}

// Regions returns, in dst's memory, the Amount within each of the Config's AllRegions.
// A cell of the Field counts by how much of it a region covers, so a region smaller than
// a cell reads that cell. One that is wholly masked reads 0.
func (a *Analyzer) Regions(dst []Amount) []Amount {
	count := len(a.config.Regions) + a.config.Cells.Columns*a.config.Cells.Rows
	dst = slices.Grow(dst[:0], count)[:count]
	if count == 0 || !a.scene.anyMotion() {
		clear(dst)
		return dst
	}
	f := a.Field()
	if a.field.footprints == nil {
		for _, region := range a.config.AllRegions() {
			a.field.footprints = append(a.field.footprints, newFootprint(region.Shape, f))
		}
	}
	for i, p := range a.field.footprints {
		dst[i] = p.amount(f)
	}
	return dst
}
