package saliency

import (
	"slices"

	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

const (
	// faintContrast is about the noise of a camera, on the grid.
	faintContrast = 0.02
	// faintProduct is the same for the Reichardt products.
	faintProduct = 0.001
	// darkness keeps the hue of a nearly black cell from blowing up.
	darkness = 0.1
	// leastSaliency, as a share of the peak, makes a flat map uniform.
	leastSaliency = 1e-4
	// Motion that weighs decisive times the other features leaves them no say where there is any.
	decisive = 5
)

// orientations are the steps across which the four orientations are measured.
var orientations = [...]struct{ dx, dy int }{{1, 0}, {1, 1}, {0, 1}, {-1, 1}}

// mapper makes the saliency map.
type mapper struct {
	config   MapConfig
	scaler   *plane.Scaler
	contrast *contrast
	standout *standout
	used     []int // the levels that centres and surrounds read
	feature  plane.Pyramid
	sum      plane.Pyramid // level 0 is the result
	moving   *plane.Plane
}

func newMapper(s *scene, config MapConfig) *mapper {
	like, scaler := s.previous, s.scaler
	used := slices.Clone(config.Centres)
	for _, centre := range config.Centres {
		for _, offset := range config.Surrounds {
			used = append(used, centre+offset)
		}
	}
	slices.Sort(used)
	return &mapper{
		config: config, scaler: scaler, used: slices.Compact(used),
		contrast: newContrast(like, scaler, config), standout: newStandout(s),
		feature: like.Like(), sum: like[:contrastLevel+1].Like(), moving: like[mapLevel].Like(),
	}
}

// draw returns the saliency map of the scene's current frame.
func (m *mapper) draw(s *scene) *plane.Plane {
	weights, coarse, sum := m.config.Weights, m.sum[contrastLevel], m.sum[mapLevel]
	clear(sum.Pix)
	if !s.anyMotion() || weights.Motion < decisive*(weights.sum()-weights.Motion) {
		clear(coarse.Pix)
		m.addAppearance(coarse, s)
		m.scaler.Expand(sum, mapLevel, coarse, contrastLevel)
	}
	if s.anyMotion() {
		m.standout.draw(m.moving, s)
		vec.Combine(sum.Pix, sum.Pix, m.moving.Pix, 1, weights.Motion)
	}

	sum.Isolate()
	vec.Affine(m.moving.Pix, sum.Pix, 1/(vec.Largest(sum.Pix)+float32(leastSaliency*weights.sum())), leastSaliency)
	copy(sum.Pix, m.moving.Pix)
	for range m.config.Sharpness - 1 {
		vec.Mul(sum.Pix, sum.Pix, m.moving.Pix)
	}
	if s.isPaper() {
		m.scaler.Expand(m.sum[0], 0, sum, mapLevel)
		vec.Mul(m.sum[0].Pix, m.sum[0].Pix, s.cover.open[0].Pix)
		return m.sum[0]
	}
	if weights.Motion > 0 {
		shareOut(sum, s)
	}
	vec.Mul(sum.Pix, sum.Pix, s.cover.inside.Pix)
	return sum
}

// addAppearance adds intensity, colour, orientation, flicker and the paper's motion to dst.
func (m *mapper) addAppearance(dst *plane.Plane, s *scene) {
	weights, bright := m.config.Weights, s.current[luminance]
	add := func(fill func(dst []float32, level int)) {
		for _, level := range m.used {
			fill(m.feature[level].Pix, level)
		}
		m.contrast.add(m.feature, faintContrast)
	}

	m.contrast.add(bright, faintContrast)
	m.contrast.finish(dst, weights.Intensity)

	for _, opponent := range s.colours()[redGreen:] {
		add(func(hue []float32, level int) { vec.Ratio(hue, opponent[level].Pix, bright[level].Pix, 0, 1, darkness) })
	}
	m.contrast.finish(dst, weights.Colour)

	for _, d := range orientations {
		add(func(edge []float32, level int) {
			vec.AbsDiff(edge, bright[level].Shifted(d.dx, d.dy), bright[level].Shifted(-d.dx, -d.dy))
		})
	}
	m.contrast.finish(dst, weights.Orientation)

	add(func(flicker []float32, level int) { vec.AbsDiff(flicker, bright[level].Pix, s.previous[level].Pix) })
	m.contrast.finish(dst, weights.Flicker)

	if s.isPaper() {
		for _, responses := range s.reichardt {
			m.contrast.add(responses, faintProduct)
		}
		m.contrast.finish(dst, weights.Motion)
	}
}
