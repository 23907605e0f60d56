package saliency

import "github.com/kinesix/kinesix/internal/kernel/plane"

// The pyramid levels of the model.
const (
	levels        = Scales + surround
	mapLevel      = 1 // where the saliency map is summed
	contrastLevel = 2 // where centre-surround maps are summed, and cuts are found
)

// referenceRate is the frame rate to which responses are scaled.
const referenceRate = 30

// tiny keeps a divisor from being 0.
const tiny = 1e-12

// scene is the last two frames of a source, and the motion between them.
type scene struct {
	scaler   *plane.Scaler
	stencil  *stencil
	current  [components]plane.Pyramid
	previous plane.Pyramid // luminance

	tracker   *tracker
	reichardt *reichardt // with the paper's model, which leaves the tracker to find cuts
	gain      float32    // from this frame's interval to the reference rate's
}

func newScene(grid *plane.Plane, config Config) *scene {
	s := &scene{previous: plane.NewPyramid(grid.Width, grid.Height, levels)}
	for i := range s.current {
		s.current[i] = s.previous.Like()
	}
	s.scaler = plane.NewScaler(s.previous)
	s.stencil = newStencil(config.Masks, grid.Width, grid.Height)
	s.tracker = newTracker(grid, s.scaler, config.Motion)
	if config.Motion.Model == ModelPaper {
		s.reichardt = newReichardt(s.previous)
	}
	return s
}

// push makes the grid the current frame, and leaves it spare planes in return. Every
// level of the frame is left extended.
func (s *scene) push(grid *Grid) {
	s.previous, s.current[luminance] = s.current[luminance], s.previous
	for i, pyramid := range s.current {
		pyramid[0], grid.planes[i] = grid.planes[i], pyramid[0]
		s.stencil.paintOver(pyramid[0])
		s.scaler.Build(pyramid, 0)
		pyramid[levels-1].Extend()
	}
	s.tracker.push(s.current[luminance])
}

// forget makes the current frame its own predecessor, so that nothing moves.
func (s *scene) forget() {
	for level, p := range s.current[luminance] {
		copy(s.previous[level].Pix, p.Pix)
		s.previous[level].Extend()
	}
	s.tracker.forget()
	s.tracker.track()
}

// settle sets how many seconds the motion between the two frames took.
func (s *scene) settle(interval float64) {
	s.gain = float32(1 / (referenceRate * interval))
	if s.reichardt != nil {
		s.reichardt.measure(s.previous, s.current[luminance], s.gain)
	}
}

// expect says how many points are about to be described.
func (s *scene) expect(points int) {
	if s.reichardt == nil {
		s.tracker.expect(points)
	}
}

func (s *scene) channels(dst *[Channels]float32, x, y int) {
	if s.reichardt != nil {
		s.reichardt.channels(dst, s.scaler, x, y)
		return
	}
	s.tracker.channels(dst, x, y, s.gain)
}
