package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

const (
	// surround is how many levels coarser than itself a band's surround is.
	surround = 1
	// leak is the most of a band that halving lets through to the next.
	leak = 0.2
	// window is the side of the square on which one pixel's velocity depends: the
	// pooling filter, and two pixels more each way for the gradient.
	window = 13
	// windowCost is about how many cells of the whole grid cost as much as a window.
	windowCost = 200
)

// tracker is the default motion model: velocity at each scale, coarse to fine.
//
// The finest scale is three quarters of the work, and nothing but the samples
// needs it. So it is measured in a small window around each, unless there are so
// many that the whole level costs less. The numbers are the same either way.
type tracker struct {
	config MotionConfig
	scaler *plane.Scaler

	previous, current plane.Pyramid // band-passed
	flows             [Scales]*flow
	u, v              plane.Pyramid // of the flows
	window            *flow
	columns, rows     *plane.Plane // the window's own coordinates
	finestMeasured    bool
}

func newTracker(grid *plane.Plane, scaler *plane.Scaler, config MotionConfig) *tracker {
	t := &tracker{config: config, scaler: scaler, current: plane.NewPyramid(grid.Width, grid.Height, Scales)}
	t.previous = t.current.Like()
	for level, band := range t.current {
		f := newFlow(band.Width, band.Height)
		t.flows[level], t.u, t.v = f, append(t.u, f.u), append(t.v, f.v)
	}
	t.window = newFlow(min(window, grid.Width), min(window, grid.Height))
	t.columns, t.rows = t.window.xs.Like(), t.window.ys.Like()
	plane.Ramps(t.columns, t.rows)
	return t
}

// push makes the current frame the previous one, and band-passes the next.
func (t *tracker) push(luminance plane.Pyramid) {
	t.previous, t.current = t.current, t.previous
	for level, band := range t.current {
		t.scaler.Expand(band, level, luminance[level+surround], level+surround)
		vec.Combine(band.Pix, luminance[level].Pix, band.Pix, 1, -1)
	}
}

// forget makes the current frame its own predecessor.
func (t *tracker) forget() {
	for level, band := range t.current {
		copy(t.previous[level].Pix, band.Pix)
	}
}

// track measures every scale but the finest.
func (t *tracker) track() {
	for level := Scales - 1; level > 0; level-- {
		if level > mapLevel {
			t.expectAliasing(level)
		}
		t.measure(t.flows[level], level, 0, 0)
	}
	t.finestMeasured = false
}

// expectAliasing guards the scales that steer the finer ones. Halving leaks a little
// of a fine pattern, which then seems to move backward, and normalising by contrast
// would raise that trace to full strength.
func (t *tracker) expectAliasing(level int) {
	band, magnitude, alias := t.current[level-1], t.flows[level-1].scratch, t.flows[level].alias
	magnitude.Magnitude(band)
	t.scaler.Reduce(alias, magnitude)
	vec.Affine(alias.Pix, alias.Pix, leak, 0)
}

// measure runs a flow that lies at (left, top) on its level, from the velocity of
// the level above.
func (t *tracker) measure(f *flow, level, left, top int) {
	if coarser := level + 1; coarser < Scales {
		t.scaler.ExpandWindow(f.u, left, top, level, t.u[coarser], coarser)
		t.scaler.ExpandWindow(f.v, left, top, level, t.v[coarser], coarser)
	} else {
		clear(f.u.Pix)
		clear(f.v.Pix)
	}
	f.measure(t.previous[level], t.current[level], t.config)
}

// aligned moves a level's two frames together along its own velocity.
func (t *tracker) aligned(level int) *flow {
	f := t.flows[level]
	f.warp(f.before, t.previous[level], -0.5)
	f.warp(f.after, t.current[level], 0.5)
	return f
}

// expect says how many points are about to be asked for.
func (t *tracker) expect(points int) {
	if grid := t.u[0]; !t.finestMeasured && points*windowCost > grid.Width*grid.Height {
		t.measure(t.flows[0], 0, 0, 0)
		t.finestMeasured = true
	}
}

func (t *tracker) channels(dst *[Channels]float32, x, y int, gain float32) {
	u, v := t.finest(x, y)
	for scale := range Scales {
		if scale > 0 {
			u, v = t.scaler.At(t.u, scale, x, y), t.scaler.At(t.v, scale, x, y)
		}
		dst[Right*Scales+scale], dst[Left*Scales+scale] = max(gain*u, 0), max(-gain*u, 0)
		dst[Down*Scales+scale], dst[Up*Scales+scale] = max(gain*v, 0), max(-gain*v, 0)
	}
}

func (t *tracker) finest(x, y int) (u, v float32) {
	if t.finestMeasured {
		return t.u[0].At(x, y), t.v[0].At(x, y)
	}
	// Near an edge the window stops at it, and so meets the same edge as the level.
	w, grid := t.window, t.u[0]
	left := min(max(x-window/2, 0), grid.Width-w.u.Width)
	top := min(max(y-window/2, 0), grid.Height-w.u.Height)
	vec.Affine(w.xs.Pix, t.columns.Pix, 1, float32(left))
	vec.Affine(w.ys.Pix, t.rows.Pix, 1, float32(top))
	w.top, w.bottom = y-top, y-top+1
	t.measure(w, 0, left, top)
	return w.u.At(x-left, y-top), w.v.At(x-left, y-top)
}
