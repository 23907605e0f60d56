package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// The pyramid levels of the model.
const (
	levels        = Scales + surround
	mapLevel      = 1 // where movers are found, and the saliency map is summed
	contrastLevel = 2 // where centre-surround maps are summed, and cuts are found

	cellsPerPixel = 1 << mapLevel
)

// referenceRate is the frame rate to which responses are scaled.
const referenceRate = 30

// wholeSum is how many values package vec adds up at a time. It takes any others one by one.
const wholeSum = 32

// tiny keeps a divisor from being 0, and huge is no limit.
const tiny, huge = 1e-12, 1e30

// A picture has full contrast from this typicalDifference up. Below it, what counts as
// faint shrinks in step, down to leastContrast, so a dark scene reads like a bright one.
const (
	fullContrast  = 0.06
	leastContrast = 0.05
)

// scene is the last two frames of a source, and the motion between them.
type scene struct {
	config MotionConfig
	scaler *plane.Scaler

	filmed, filmedBefore *plane.Plane    // the luminance, before anything is hidden
	painted              [2]*plane.Plane // the same two, after
	bars                 bars
	cover                *cover
	covered              int // the cover's revision in the frames

	current  [components]plane.Pyramid
	previous plane.Pyramid // luminance
	coloured bool          // the colours' pyramids are built
	contrast float32

	light      *light
	noise      noise
	sleeper    *sleeper
	tracker    *tracker
	background *background
	movers     *movers
	reichardt  *reichardt // with the paper's model, which leaves the tracker to find cuts

	tracked bool    // the flows are this step's
	idle    int     // how many steps in a row have been nothing but repeats and noise
	gain    float32 // from this frame's interval to the reference rate's
}

func newScene(grid *plane.Plane, config Config) *scene {
	s := &scene{config: config.Motion, previous: plane.NewPyramid(grid.Width, grid.Height, levels)}
	grid.Allocate(&s.filmed, &s.filmedBefore)
	for i := range s.current {
		s.current[i] = s.previous.Like()
	}
	s.painted = [2]*plane.Plane{s.current[luminance][0], s.previous[0]}
	s.scaler = plane.NewScaler(s.previous)
	s.cover = newCover(s.previous, s.scaler, config.Masks)
	s.tracker = newTracker(grid, s.scaler, config.Motion)
	f := s.tracker.flows[mapLevel]
	s.light, s.background, s.movers = newLight(f), newBackground(f.u), newMovers(f)
	s.sleeper = newSleeper(s.previous[contrastLevel])
	if config.Motion.Model == ModelPaper {
		s.reichardt = newReichardt(s.previous)
	}
	return s
}

func (s *scene) isPaper() bool { return s.reichardt != nil }

// reset forgets what was learned of the source.
func (s *scene) reset() {
	s.noise = noise{}
	s.cover.reset()
}

// push makes the grid the current frame, and leaves it spare planes in return.
func (s *scene) push(grid *Grid, follows bool) {
	s.previous, s.current[luminance] = s.current[luminance], s.previous
	s.filmedBefore, s.filmed, grid.planes[luminance] = s.filmed, grid.planes[luminance], s.filmedBefore
	for i := redGreen; i < components; i++ {
		s.current[i][0], grid.planes[i] = grid.planes[i], s.current[i][0]
	}
	s.painted[0], s.painted[1] = s.painted[1], s.painted[0]
	s.tracker.advance()
	s.coloured, s.tracked, s.contrast = false, false, 1

	if !s.isPaper() {
		before := s.bars
		if s.bars = findBars(s.filmed); !follows {
			before = s.bars
		}
		s.cover.setBars(s.bars.shared(before))
	}
	if s.covered != s.cover.revision { // both frames must have the same hidden
		s.covered, s.tracker.hasPrevious, s.tracker.weights = s.cover.revision, false, nil
		if s.cover.hides {
			s.tracker.weights = s.cover.weights
		}
		s.load(s.previous, s.filmedBefore, s.painted[1])
	}
	s.load(s.current[luminance], s.filmed, s.painted[0])

	if !s.isPaper() {
		s.contrast = min(max(typicalDifference(s.current[luminance][contrastLevel])/fullContrast, leastContrast), 1)
	}
}

// typicalDifference is the upper quartile of those between pixels some way apart. Unlike a
// standard deviation, it is not one lamp's or one hot thing's.
func typicalDifference(p *plane.Plane) float32 {
	const apart, every = 3, 2
	var h histogram
	for y := apart; y < p.Height; y += every {
		row, above := p.Row(y), p.Row(y-apart)
		for x := apart; x < len(row); x += every {
			h.add(vec.Abs(row[x]-above[x-apart]), 1)
		}
	}
	return h.quantile(0.75)
}

// load builds a frame on the filmed plane itself, unless some of it must be painted over.
func (s *scene) load(frame plane.Pyramid, filmed, painted *plane.Plane) {
	if frame[0] = filmed; s.cover.hides {
		frame[0] = painted
		copy(painted.Pix, filmed.Pix)
	}
	s.cover.build(frame)
}

// colours returns the current frame's three pyramids.
func (s *scene) colours() *[components]plane.Pyramid {
	if !s.coloured {
		s.cover.build(s.current[redGreen])
		s.cover.build(s.current[blueYellow])
		s.coloured = true
	}
	return &s.current
}

// onlyNoise reports whether the step needs no tracking.
func (s *scene) onlyNoise() bool {
	return !s.isPaper() && s.sleeper.sleepsThrough(s.current[luminance][contrastLevel], s.noise.floor(), s.contrast)
}

// relight gives the previous frame the current one's lighting, and reports whether they differed.
func (s *scene) relight() bool {
	if s.isPaper() || !s.light.measure(s.previous[mapLevel], s.current[luminance][mapLevel]) {
		return false
	}
	s.light.apply(s.previous, s.scaler)
	s.tracker.hasPrevious = false
	return true
}

func (s *scene) track() {
	s.tracker.config.ContrastFloor = s.config.ContrastFloor * s.contrast
	s.tracker.track(s.previous, s.current[luminance])
	s.tracked = true
}

// forget makes the current frame its own predecessor, so that nothing moves. After
// skipped frames, it first notes what changed over them.
func (s *scene) forget(skipped bool) {
	s.movers.forget()
	if skipped {
		s.movers.skipped(s.previous[mapLevel], s.current[luminance][mapLevel], s.noise.floor(), s.contrast)
	}
	for level, p := range s.current[luminance] {
		copy(s.previous[level].Pix, p.Pix)
		s.previous[level].Extend()
	}
	s.sleeper.wake()
	s.cover.overlays.anchored, s.tracked, s.idle = false, false, -1
}

// settle works out what moved in the step, which took so many seconds.
func (s *scene) settle(interval float64) {
	s.gain = float32(1 / (referenceRate * interval))
	switch {
	case s.isPaper():
		s.reichardt.measure(s.previous, s.current[luminance], s.gain)
	case s.tracked:
		s.separate()
		s.idle = 0
	default:
		s.background.rest()
		s.movers.rest()
		s.idle++
	}
}

// separate splits the velocity into the background's, the movers' and noise.
func (s *scene) separate() {
	f, b, m := s.tracker.flows[mapLevel], s.background, s.movers
	m.measureMisfit(f)
	b.pick(b.misfit, m.noise)
	b.pick(b.inside, s.cover.inside)
	s.noise.learn(quantile(b.misfit, b.inside, 0.5))

	b.weigh(f, m.moving, s.noise.typical())
	b.fit(s.noise.typical())
	if s.cover.overlays.watch(s.filmedBefore, s.filmed, b) {
		s.cover.update()
	}
	m.find(s)

	var quartile float32
	if !b.moves {
		b.pick(b.moved, m.moving)
		vec.Combine(b.moved, b.inside, b.moved, 1, -1)
		vec.Rectify(b.moved, b.moved, 1)
		quartile = quantile(b.misfit, b.moved, 0.75)
	}
	s.noise.learnPulse(quartile)
	s.sleeper.tracked(s.current[luminance][contrastLevel], s.anyMotion())
}

func (s *scene) anyMotion() bool { return s.background.moves || s.movers.any() }

// moves reports whether a cell of the grid has motion that noise does not explain.
func (s *scene) moves(x, y int) bool {
	return s.background.moves || s.movers.moving.At(x/cellsPerPixel, y/cellsPerPixel) > 0
}

// expect says how many points are about to be described.
func (s *scene) expect(points int) {
	if s.anyMotion() {
		s.tracker.expect(points)
	}
}

func (s *scene) channels(dst *[Channels]float32, x, y int) {
	switch {
	case s.isPaper():
		s.reichardt.channels(dst, s.scaler, x, y)
	case s.moves(x, y):
		s.tracker.channels(dst, x, y, s.gain)
	default:
		clear(dst[:])
	}
}
