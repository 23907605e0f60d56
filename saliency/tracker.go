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

	// The frames are band-passed only when they are tracked.
	previous, current       plane.Pyramid
	hasPrevious, hasCurrent bool
	weights                 plane.Pyramid // how far each pixel counts, or nil if all count alike

	flows            [Scales]*flow
	u, v, ownU, ownV plane.Pyramid // of the flows
	window           *flow
	finestMeasured   bool
}

func newTracker(grid *plane.Plane, scaler *plane.Scaler, config MotionConfig) *tracker {
	t := &tracker{config: config, scaler: scaler, current: plane.NewPyramid(grid.Width, grid.Height, Scales)}
	t.previous = t.current.Like()
	for level, band := range t.current {
		f := newFlow(band.Width, band.Height)
		f.aliased = level > mapLevel
		t.flows[level], t.u, t.v = f, append(t.u, f.u), append(t.v, f.v)
		t.ownU, t.ownV = append(t.ownU, f.ownU), append(t.ownV, f.ownV)
	}
	t.window = newFlow(min(window, grid.Width), min(window, grid.Height))
	return t
}

// advance makes the current frame the previous one.
func (t *tracker) advance() {
	t.previous, t.current = t.current, t.previous
	t.hasPrevious, t.hasCurrent = t.hasCurrent, false
}

func (t *tracker) bandPass(bands, luminance plane.Pyramid) {
	for level, band := range bands {
		t.scaler.Expand(band, level, luminance[level+surround], level+surround)
		vec.Combine(band.Pix, luminance[level].Pix, band.Pix, 1, -1)
	}
}

// track measures every scale but the finest.
func (t *tracker) track(previous, current plane.Pyramid) {
	if !t.hasPrevious {
		t.bandPass(t.previous, previous)
	}
	t.bandPass(t.current, current)
	t.hasCurrent = true
	for level := Scales - 1; level > 0; level-- {
		if t.flows[level].aliased {
			t.expectAliasing(level)
		}
		t.measure(t.flows[level], level)
	}
	t.finestMeasured = false
}

// expectAliasing guards the scales that steer the finer ones. Halving leaks a little
// of a fine pattern, which then seems to move backward, and normalising by contrast
// would raise that trace to full strength.
func (t *tracker) expectAliasing(level int) {
	band, magnitude, alias := t.current[level-1], t.flows[level-1].scratch, t.flows[level].alias
	magnitude.Magnitude(band)
	clear(alias.Pix) // its padding was squared with the rest
	t.scaler.Reduce(alias, magnitude)
	vec.Affine(alias.Pix, alias.Pix, leak, 0)
}

// measure runs a flow from the velocity of the level above.
func (t *tracker) measure(f *flow, level int) {
	if coarser := level + 1; coarser < Scales {
		t.scaler.ExpandWindow(f.u, f.left, f.top, level, t.u[coarser], coarser)
		t.scaler.ExpandWindow(f.v, f.left, f.top, level, t.v[coarser], coarser)
	} else {
		clear(f.u.Pix)
		clear(f.v.Pix)
	}
	var weight *plane.Plane
	if t.weights != nil && level > 0 { // at the finest scale, what is hidden is out of a sample's reach
		weight = t.weights[level]
	}
	f.measure(t.previous[level], t.current[level], weight, t.config)
}

// aligned moves a level's two frames together along its own velocity.
func (t *tracker) aligned(level int) *flow {
	f := t.flows[level]
	f.warp(f.before, t.previous[level], -0.5)
	f.warp(f.after, t.current[level], 0.5)
	return f
}

// unaligned gives a level's flow the two frames as they are.
func (t *tracker) unaligned(level int) *flow {
	f := t.flows[level]
	copy(f.before.Pix, t.previous[level].Pix)
	copy(f.after.Pix, t.current[level].Pix)
	return f
}

// expect says how many points are about to be asked for.
func (t *tracker) expect(points int) {
	if grid := t.u[0]; !t.finestMeasured && points*windowCost > grid.Width*grid.Height {
		t.measure(t.flows[0], 0)
		t.finestMeasured = true
	}
}

func (t *tracker) channels(dst *[Channels]float32, x, y int, gain float32) {
	u, v := t.finest(x, y)
	for scale := range Scales {
		if scale > 0 {
			u, v = t.scaler.At(t.ownU, scale, x, y), t.scaler.At(t.ownV, scale, x, y)
		}
		setScale(dst, scale, float32(gain*u), float32(gain*v))
	}
}

// setScale splits a velocity into a scale's four directions.
func setScale(dst *[Channels]float32, scale int, u, v float32) {
	right, down := (u+vec.Abs(u))/2, (v+vec.Abs(v))/2
	dst[Right*Scales+scale], dst[Left*Scales+scale] = right, right-u
	dst[Down*Scales+scale], dst[Up*Scales+scale] = down, down-v
}

// row gives the channels of every cell of a row, once the finest scale is measured.
func (t *tracker) row(dst []float32, y int, gain float32) {
	us, vs := t.flows[0].p.Pix[:t.u[0].Stride], t.flows[0].q.Pix[:t.u[0].Stride]
	for scale := range Scales {
		t.scaler.RowAt(us, t.ownU, scale, y)
		t.scaler.RowAt(vs, t.ownV, scale, y)
		for x := range t.u[0].Width {
			setScale((*[Channels]float32)(dst[x*Channels:]), scale, float32(gain*us[x]), float32(gain*vs[x]))
		}
	}
}

func (t *tracker) finest(x, y int) (u, v float32) {
	if t.finestMeasured {
		return t.ownU[0].At(x, y), t.ownV[0].At(x, y)
	}
	// Near an edge the window stops at it, and so meets the same edge as the level.
	w, grid := t.window, t.u[0]
	w.left = min(max(x-window/2, 0), grid.Width-w.u.Width)
	w.top = min(max(y-window/2, 0), grid.Height-w.u.Height)
	w.first, w.end = y-w.top, y-w.top+1
	t.measure(w, 0)
	return w.ownU.At(x-w.left, w.first), w.ownV.At(x-w.left, w.first)
}
