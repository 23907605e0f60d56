package overlay

import (
	"image"
	"image/draw"
	"math"
	"slices"
	"strings"

	"golang.org/x/image/vector"

	"github.com/kinesix/kinesix/saliency"
)

// arrow is a dot at (x, y) and, if it has a length, a shaft and a head along the
// unit vector (dx, dy). Its parts are sized in units.
type arrow struct{ x, y, dx, dy, length, unit float32 }

// newArrow takes motion as the orthonormal bank gives it. The length grows with the
// square root of that, so that slow and fast things can both be read.
func newArrow(x, y, right, down, unit float32, model string) arrow {
	const longest, shortest = 70, 8
	fullScale := 1.0
	if strings.HasPrefix(model, saliency.ModelPaper) {
		fullScale = 0.02 // products of brightness, not speeds
	}
	a := arrow{x: x, y: y, dx: 1, unit: unit}
	size := math.Hypot(float64(right), float64(down))
	if length := longest * math.Sqrt(min(size/fullScale, 1)); length >= shortest {
		a.dx, a.dy, a.length = right/float32(size), down/float32(size), unit*float32(length)
	}
	return a
}

// fill paints the arrow, grown on all sides by margin pixels.
func (a arrow) fill(dst *image.RGBA, b *brush, margin float32, grey uint8) {
	raster := &b.raster
	pad := int(8*a.unit) + 2
	bounds := image.Rect(int(a.x), int(a.y), int(a.x+a.dx*a.length), int(a.y+a.dy*a.length)).Inset(-pad).Intersect(dst.Rect)
	raster.Reset(bounds.Dx(), bounds.Dy())
	// outline draws a shape from its half on one side of the shaft: (along, across) pairs.
	outline := func(half ...[2]float32) {
		place := func(p [2]float32, side float32) (x, y float32) {
			return a.x - float32(bounds.Min.X) + p[0]*a.dx - side*p[1]*a.dy, a.y - float32(bounds.Min.Y) + p[0]*a.dy + side*p[1]*a.dx
		}
		raster.MoveTo(place(half[0], -1))
		for _, p := range half {
			raster.LineTo(place(p, 1))
		}
		for i := len(half) - 1; i >= 0; i-- {
			raster.LineTo(place(half[i], -1))
		}
		raster.ClosePath()
	}
	dot := 2.5*a.unit + margin
	outline([2]float32{-dot, 0.4 * dot}, [2]float32{-0.4 * dot, dot}, [2]float32{0.4 * dot, dot}, [2]float32{dot, 0.4 * dot})
	if a.length > 0 {
		shaft, barb, neck := a.unit+margin, 4*a.unit+2*margin, a.length-7*a.unit-margin
		outline([2]float32{0, shaft}, [2]float32{neck, shaft}, [2]float32{neck, barb}, [2]float32{a.length + 2*margin, 0})
	}
	b.paint(dst, bounds, grey)
}

// brush is the memory for painting shapes.
type brush struct {
	raster vector.Rasterizer
	mask   image.Alpha
}

// paint goes through a mask, since most of an arrow's bounds are empty and the rasterizer
// would blend every pixel.
func (b *brush) paint(dst *image.RGBA, bounds image.Rectangle, grey uint8) {
	width, count := bounds.Dx(), bounds.Dx()*bounds.Dy()
	b.mask = image.Alpha{Pix: slices.Grow(b.mask.Pix[:0], count)[:count], Stride: width, Rect: b.raster.Bounds()}
	b.raster.DrawOp = draw.Src
	b.raster.Draw(&b.mask, b.mask.Rect, image.Opaque, image.Point{})
	for i, alpha := range b.mask.Pix {
		if alpha == 0 {
			continue
		}
		pixel := dst.Pix[dst.PixOffset(bounds.Min.X+i%width, bounds.Min.Y+i/width):][:3]
		for c, old := range pixel {
			pixel[c] = byte(int(old) + (int(grey)-int(old))*int(alpha)/0xff)
		}
	}
}
