package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// contrast makes Itti and Koch's conspicuity maps: the sum, over the features of
// a kind and over scales, of normalised centre-surround differences.
type contrast struct {
	centres, surrounds []int
	scaler             *plane.Scaler
	work               plane.Pyramid
	sum, peaks         *plane.Plane
}

func newContrast(like plane.Pyramid, scaler *plane.Scaler, config MapConfig) *contrast {
	level := like[contrastLevel]
	return &contrast{config.Centres, config.Surrounds, scaler, like[:contrastLevel+1].Like(), level.Like(), level.Like()}
}

// add gathers a feature into the map being made. Differences that peak below
// faint are noise, and are not raised to the strength of the others.
func (c *contrast) add(feature plane.Pyramid, faint float32) {
	for _, centre := range c.centres {
		for _, offset := range c.surrounds {
			difference := c.work[centre]
			c.scaler.Expand(difference, centre, feature[centre+offset], centre+offset)
			vec.AbsDiff(difference.Pix, difference.Pix, feature[centre].Pix)
			c.scaler.Build(c.work, centre)
			c.addNormalised(c.sum, c.work[contrastLevel], 1, faint)
		}
	}
}

// finish adds the map being made to dst, and starts the next.
func (c *contrast) finish(dst *plane.Plane, weight float32) {
	const faint = 0.01
	c.addNormalised(dst, c.sum, weight, faint)
	clear(c.sum.Pix)
}

// addNormalised scales m to peak at 1, and then by (1 - the mean of its other
// peaks)², which favours a map with few strong peaks over one with many.
func (c *contrast) addNormalised(dst, m *plane.Plane, weight, faint float32) {
	const lowestPeak = 0.1
	m.Isolate()
	top := vec.Largest(m.Pix)
	vec.Peaks(c.peaks.Pix, m.Pix, m.Shifted(-1, 0), m.Shifted(0, -1), m.Shifted(1, 0), m.Shifted(0, 1), lowestPeak*top)
	lead := float32(1)
	if others := vec.Sum(c.peaks.Pix) - 1; others > 0 {
		lead -= (vec.Dot(c.peaks.Pix, m.Pix) - top) / others / top
	}
	vec.Combine(dst.Pix, dst.Pix, m.Pix, 1, weight*lead*lead/(top+faint))
}
