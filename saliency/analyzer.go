package saliency

import (
	"slices"

	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// The directions. A channel's index is Scales*direction + scale, finest scale first.
const (
	Right = iota
	Up
	Left
	Down
	Directions
)

// How many values describe a point.
const (
	Scales         = plane.Scales
	Channels       = Directions * Scales
	ColourChannels = components * Scales
)

// Point is one sample of a frame.
type Point struct {
	// X and Y are pixels from the top left of the picture as a player shows it.
	X, Y float32
	// Saliency is the map's value here, as a share of its peak.
	Saliency float32
	// Channels are the motion here, scaled to 30 frames a second.
	Channels [Channels]float32

	column, row int
}

// Analyzer follows the frames of one source.
type Analyzer struct {
	config  Config
	scene   *scene
	mapper  *mapper
	watcher watcher
	sampler sampler

	width, height int // of the picture as shown
	following     bool
	saliency      *plane.Plane // nil until somebody needs this frame's
}

// NewAnalyzer returns an Analyzer for a valid Config.
func NewAnalyzer(config Config) *Analyzer { return &Analyzer{config: config} }

// Reset makes the next frame a First one.
func (a *Analyzer) Reset() { a.following = false }

// Next takes the next frame, whose time must be later than the last one's. That
// uses the grid up: it is ready to be filled again. The other methods describe this
// frame, and need one.
func (a *Analyzer) Next(grid *Grid) Change {
	resized := grid.width != a.width || grid.height != a.height
	if resized {
		a.resize(grid)
	}
	a.scene.push(grid)

	var change Change
	var interval float64
	switch {
	case !a.following:
		change, a.watcher.mismatch = First, 0
	case resized:
		change = Resize
	default:
		a.scene.tracker.track()
		change, interval = a.watcher.follow(a.scene, grid.time)
	}
	if !change.HasMotion() {
		a.scene.forget()
		a.watcher.begin(grid.time)
		interval = 1.0 / referenceRate
	}
	a.scene.settle(interval)
	a.following, a.saliency = true, nil
	return change
}

func (a *Analyzer) resize(grid *Grid) {
	a.width, a.height = grid.width, grid.height
	a.scene = newScene(grid.planes[luminance], a.config)
	a.mapper = newMapper(a.scene.previous, a.scene.scaler, a.config.Map)
	a.watcher = watcher{difference: a.scene.previous[mapLevel].Like()}
}

func (a *Analyzer) saliencyMap() *plane.Plane {
	if a.saliency == nil {
		a.saliency = a.mapper.draw(a.scene)
		a.scene.stencil.erase(a.saliency)
	}
	return a.saliency
}

// Sample draws count points, in reading order, into dst's memory. Each cell of the
// grid is drawn with probability proportional to its saliency, by a random stream
// that depends on the seed and the frame's number alone. If masks cover the whole
// picture there are no points.
func (a *Analyzer) Sample(dst []Point, count int, seed uint64, frame int) []Point {
	m := a.saliencyMap()
	points := a.sampler.draw(slices.Grow(dst[:0], count)[:count], m, seed, uint64(frame))
	peak := vec.Largest(m.Pix)
	a.scene.expect(len(points))
	for i := range points {
		p := &points[i]
		p.X = (float32(p.column) + 0.5) * float32(a.width) / float32(m.Width)
		p.Y = (float32(p.row) + 0.5) * float32(a.height) / float32(m.Height)
		p.Saliency = m.At(p.column, p.row) / peak
		a.scene.channels(&p.Channels, p.column, p.row)
	}
	return points
}

// Colour fills dst with the contrast of luminance, red-green and blue-yellow, each
// at six scales, at one of this frame's points.
func (a *Analyzer) Colour(dst *[ColourChannels]float32, p *Point) {
	for i, pyramid := range a.scene.current {
		sixContrasts(dst[i*Scales:], a.scene.scaler, pyramid, p.column, p.row)
	}
}
