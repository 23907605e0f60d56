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
	// VX and VY are the velocity here, in pixels a second rightward and downward.
	VX, VY float32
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
	field   field

	width, height int // of the picture as shown
	following     bool
	skipping      bool
	saliency      *plane.Plane // nil until somebody needs this frame's
}

// NewAnalyzer returns an Analyzer for a valid Config.
func NewAnalyzer(config Config) *Analyzer { return &Analyzer{config: config} }

// Reset makes the next frame the First of another source.
func (a *Analyzer) Reset() { a.following = false }

// Skip makes the next frame a First one of the same source, after frames that were left
// out or lost. What has been learned of the source is kept.
func (a *Analyzer) Skip() { a.skipping = true }

// Next takes the next frame, whose time must be later than the last one's. That
// uses the grid up: it is ready to be filled again. The other methods describe this
// frame, and need one.
func (a *Analyzer) Next(grid *Grid) Change {
	resized := grid.width != a.width || grid.height != a.height
	if resized {
		a.resize(grid)
	} else if !a.following {
		a.scene.reset()
		a.watcher = watcher{difference: a.watcher.difference}
	}
	follows := a.following && !resized
	a.scene.push(grid, follows)

	var change Change
	var interval float64
	switch {
	case !a.following || a.skipping:
		change, a.watcher.cuts = First, cutFinder{}
	case resized:
		change = Resize
	default:
		change, interval = a.watcher.follow(a.scene, grid.time)
	}
	if !change.HasMotion() {
		if follows && a.skipping {
			a.watcher.skipped(a.scene)
		}
		a.scene.forget(follows && a.skipping)
		a.watcher.begin(grid.time)
		interval = 1.0 / referenceRate
	}
	a.scene.settle(interval)
	if a.scene.idle < 2 { // or else the picture is as it was, and so is its map
		a.saliency = nil
	}
	a.following, a.skipping, a.field.current = true, false, false
	return change
}

func (a *Analyzer) resize(grid *Grid) {
	a.width, a.height = grid.width, grid.height
	a.scene = newScene(grid.planes[luminance], a.config)
	a.mapper = newMapper(a.scene, a.config.Map)
	a.watcher, a.field = watcher{}, field{}
	a.scene.previous[mapLevel].Allocate(&a.watcher.difference, &a.field.u, &a.field.v, &a.field.speed)
}

// saliencyMap is on the grid with the paper's model, and otherwise on the map's level.
func (a *Analyzer) saliencyMap() *plane.Plane {
	if a.saliency == nil {
		a.saliency = a.mapper.draw(a.scene)
	}
	return a.saliency
}

// saliencyAt reads the map at a cell of the grid.
func (a *Analyzer) saliencyAt(x, y int) float32 {
	if a.scene.isPaper() {
		return a.saliency.At(x, y)
	}
	return a.saliency.At(x/cellsPerPixel, y/cellsPerPixel)
}

// Sample draws count points, in reading order, into dst's memory. Each cell of the
// grid is drawn with probability proportional to its saliency, by a random stream
// that depends on the seed and the frame's number alone. If masks cover the whole
// picture there are no points.
func (a *Analyzer) Sample(dst []Point, count int, seed uint64, frame int) []Point {
	m, grid := a.saliencyMap(), a.scene.filmed
	points := a.sampler.draw(slices.Grow(dst[:0], count)[:count], m, grid, a.scene.movers.found.runs, seed, uint64(frame))
	peak := vec.Largest(m.Pix)
	a.scene.expect(len(points))
	for i := range points {
		p := &points[i]
		p.X = (float32(p.column) + 0.5) * float32(a.width) / float32(grid.Width)
		p.Y = (float32(p.row) + 0.5) * float32(a.height) / float32(grid.Height)
		p.Saliency = a.saliencyAt(p.column, p.row) / peak
		p.VX, p.VY = a.velocity(p.column, p.row)
		a.scene.channels(&p.Channels, p.column, p.row)
	}
	return points
}

// Colour fills dst with the contrast of luminance, red-green and blue-yellow, each
// at six scales, at one of this frame's points.
func (a *Analyzer) Colour(dst *[ColourChannels]float32, p *Point) {
	for i, pyramid := range a.scene.colours() {
		sixContrasts(dst[i*Scales:], a.scene.scaler, pyramid, p.column, p.row)
	}
}
