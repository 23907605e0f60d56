package saliency

import (
	"math"

	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// Field is the velocity all over a frame, on cells of twice the grid's side. Each slice
// has Height rows of Stride values, of which the first Width are the picture and the rest
// are finite junk. Velocities are in these cells a step, rightward and downward.
type Field struct {
	Width, Height, Stride int

	// VX, VY and Speed are a mover's own where there is one, and elsewhere the background's.
	VX, VY, Speed []float32
	// RelativeX and RelativeY are the velocity as measured, noise and all, less the
	// background's. They are 0 in a frame that is only noise.
	RelativeX, RelativeY []float32
	// Moving is 1 on the movers. Visible is 0 under masks, bars and overlays, and in the junk.
	Moving, Visible []float32
	Luminance       []float32

	// Seconds is how long the step took.
	Seconds float64
	// PixelsPerSecond turns a velocity into pixels of the picture a second.
	PixelsPerSecond float32
}

// Amount says how much of an area moved, and which way. Its fields are feed.Motion's.
type Amount struct{ Speed, VX, VY, Moving float32 }

// Background says how the scene behind the movers moves. Its fields are feed.Background's.
type Background struct{ VX, VY, Zoom, Roll float32 }

// field holds a Field, which is made when it is first asked for.
type field struct {
	Field
	u, v, speed *plane.Plane
	current     bool
	footprints  []footprint // of the regions; nil until they are needed at this size
}

// HasVelocity reports whether the model measures velocity, as the paper's does not. Without
// it, a Point's VX and VY, the Field, the Amount and the Background are 0.
func (a *Analyzer) HasVelocity() bool { return a.config.Motion.Model != ModelPaper }

func (a *Analyzer) pixelsPerSecond() float32 {
	grid := a.scene.filmed
	return cellsPerPixel * float32(a.width+a.height) / float32(grid.Width+grid.Height) * a.scene.gain * referenceRate
}

// Field returns the frame's velocity. It belongs to the Analyzer, and holds until Next.
func (a *Analyzer) Field() *Field {
	f, s := &a.field, a.scene
	if f.current {
		return &f.Field
	}
	m, b := s.movers, s.background
	for _, axis := range [...][3]*plane.Plane{{f.u, m.u, b.u}, {f.v, m.v, b.v}} {
		vec.MulAdd(axis[0].Pix, axis[1].Pix, m.moving.Pix, axis[2].Pix)
	}
	vec.Length(f.speed.Pix, f.u.Pix, f.v.Pix)
	f.current, f.Field = true, Field{
		Width: f.u.Width, Height: f.u.Height, Stride: f.u.Stride,
		VX: f.u.Pix, VY: f.v.Pix, Speed: f.speed.Pix, RelativeX: m.u.Pix, RelativeY: m.v.Pix,
		Moving: m.moving.Pix, Visible: s.cover.visible.Pix, Luminance: s.current[luminance][mapLevel].Pix,
		Seconds: 1 / (referenceRate * float64(s.gain)), PixelsPerSecond: a.pixelsPerSecond(),
	}
	return &f.Field
}

// Amount returns the means of the Field over all that is visible.
func (a *Analyzer) Amount() Amount {
	if !a.scene.anyMotion() {
		return Amount{}
	}
	f := a.Field()
	area := max(vec.Sum(f.Visible), 1)
	mean := func(values []float32) float32 { return vec.Dot(values, f.Visible) / area }
	return Amount{f.PixelsPerSecond * mean(f.Speed), f.PixelsPerSecond * mean(f.VX), f.PixelsPerSecond * mean(f.VY), mean(f.Moving)}
}

// Background returns the background's motion at the centre of the picture.
func (a *Analyzer) Background() Background {
	b := a.scene.background
	u, v, rate := &b.model[0], &b.model[1], a.scene.gain*referenceRate
	width, height := float32(b.u.Width), float32(b.u.Height)
	return Background{
		VX: u[0] * a.pixelsPerSecond(), VY: v[0] * a.pixelsPerSecond(),
		Zoom: rate * (u[1]/width + v[2]/height),
		Roll: rate * (u[2]/height - v[1]/width) * (180 / math.Pi),
	}
}

// velocity returns a cell's, in pixels of the picture a second.
func (a *Analyzer) velocity(x, y int) (vx, vy float32) {
	if !a.scene.moves(x, y) {
		return 0, 0
	}
	t, unit := a.scene.tracker, a.pixelsPerSecond()
	return unit * t.scaler.At(t.u, mapLevel, x, y), unit * t.scaler.At(t.v, mapLevel, x, y)
}
