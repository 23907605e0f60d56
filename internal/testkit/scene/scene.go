// Package scene renders moving pictures whose motion is known, for the demo, the
// tests and the benchmarks.
//
// Lengths are in units of the picture's shorter side, from its centre, with y
// upward, and times are in seconds. So a scene is the same at any size and rate.
package scene

import (
	"context"
	"io"
	"math"

	"github.com/kinesix/kinesix/picture"
)

// Colour is red, green and blue, each from 0 to 1.
type Colour [3]float64

// Paint gives a surface's colour at a point.
type Paint func(x, y float64) Colour

// Path gives a position at a time.
type Path func(t float64) (x, y float64)

// Drift is the path that starts at (x, y) and keeps the velocity (vx, vy).
func Drift(x, y, vx, vy float64) Path {
	return func(t float64) (float64, float64) { return x + vx*t, y + vy*t }
}

// Layer is a painted disc or, with no radius, a surface that fills the picture.
// With no path it stays in the middle.
type Layer struct {
	Paint  Paint
	Path   Path
	Radius float64
}

// Scene is layers, from the back to the front, and how they are filmed.
type Scene struct {
	Width, Height int
	Rate          float64 // frames a second
	Frames        int
	Layers        []Layer
}

// Render draws one frame.
func (s Scene) Render(into *picture.Frame, index int) {
	into.Reset(s.Width, s.Height)
	into.Time = float64(index) / s.Rate
	clear(into.Pix)
	for _, layer := range s.Layers {
		layer.draw(into)
	}
}

func (l Layer) draw(frame *picture.Frame) {
	unit := float64(min(frame.Width, frame.Height))
	originX, originY := float64(frame.Width-1)/2, float64(frame.Height-1)/2
	if l.Path != nil {
		x, y := l.Path(frame.Time)
		originX, originY = originX+x*unit, originY-y*unit
	}
	reach := func(origin float64, size int) (first, end int) {
		if l.Radius == 0 {
			return 0, size
		}
		return max(int(origin-l.Radius*unit-1), 0), min(int(origin+l.Radius*unit+2), size)
	}
	left, right := reach(originX, frame.Width)
	top, bottom := reach(originY, frame.Height)
	for row := top; row < bottom; row++ {
		for column := left; column < right; column++ {
			x, y, cover := (float64(column)-originX)/unit, (originY-float64(row))/unit, 1.0
			if l.Radius > 0 {
				cover = clamp((l.Radius-math.Hypot(x, y))*unit + 0.5)
			}
			pixel := frame.Pix[3*(row*frame.Width+column):][:3]
			for i, value := range l.Paint(x, y) {
				pixel[2-i] = byte(cover*255*clamp(value) + (1-cover)*float64(pixel[2-i]) + 0.5)
			}
		}
	}
}

func clamp(x float64) float64 { return min(max(x, 0), 1) }

// Source returns the scene's frames as a pipeline.Source.
func (s Scene) Source() *Source { return &Source{scene: s} }

// Source renders a Scene frame by frame.
type Source struct {
	scene Scene
	next  int
}

// Read renders the next frame.
func (s *Source) Read(_ context.Context, into *picture.Frame) error {
	if s.next == s.scene.Frames {
		return io.EOF
	}
	s.scene.Render(into, s.next)
	s.next++
	return nil
}

// Close does nothing.
func (*Source) Close() error { return nil }
