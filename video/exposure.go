package video

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kinesix/kinesix/picture"
)

// window is the range of samples that is scaled to 0 to 1. Those outside it are compressed, not clipped.
type window struct{ low, width float32 }

func (w window) gain() float32 {
	if w.width == 0 {
		return 0
	}
	return 1 / w.width
}

// exposure chooses the window for deep samples, which may use any part of their type's
// range: ten bits in sixteen, or thermal counts near 30000. A window that moved would
// change every pixel, so it is fitted to the first picture and then held. It is fitted
// again only when the picture as a whole has left it, as after a dark first frame.
type exposure struct {
	window
	samples []float32

	probe        []float64 // a few of the samples
	roughness    float64   // their mean squared difference from a neighbour
	onNoise      bool      // the window was fitted to a picture of noise alone
	frames       int
	following    bool // the picture's range is still changing, as in a fade
	mean, spread float64
}

const (
	probeSize = 4096
	// So many of its highest and lowest samples may be stuck pixels.
	stuckInProbe = 4
	// The window is fitted again when this share of the picture lies outside it, by more
	// than a tenth of its width, or when the whole picture spans less than faint of it.
	outsideShare = 0.3
	faint        = 1.0 / 16
	// A picture whose range changes by less than this from frame to frame has settled.
	settled = 0.02
)

// buffer returns room for the next picture's samples.
func (e *exposure) buffer(count int) []float32 {
	e.samples = slices.Grow(e.samples[:0], count)[:count]
	return e.samples
}

// expose sets a frame's pixels from the buffer.
func (e *exposure) expose(into *picture.Frame, channels int) {
	e.adjust()
	e.scale(into, channels)
}

func (e *exposure) adjust() {
	e.frames++
	if e.takeProbe(); len(e.probe) < 2 {
		return
	}
	mean, spread := stat.MeanStdDev(e.probe, nil)
	switch {
	case e.following && spread > 0 && e.spread > 0:
		// Keeping step with a fade takes it out, where fitting now and then would make jumps.
		growth := spread / e.spread
		e.following = math.Abs(growth-1) > settled || math.Abs(mean-e.mean) > settled*float64(e.width)
		if e.following && math.Abs(math.Log2(growth)) <= 1 {
			e.window = window{float32(mean + (float64(e.low)-e.mean)*growth), e.width * float32(growth)}
		} else if e.following {
			e.fit()
		}
	case e.isLeft():
		e.following = e.fit() && e.frames > 1
	}
	e.mean, e.spread = mean, spread
}

// takeProbe picks samples by the golden ratio, which spreads them over rows, columns and colours.
func (e *exposure) takeProbe() {
	const golden = 0x9e3779b9
	const neighbour = 3 // the same colour, if there are three
	e.probe, e.roughness = e.probe[:0], 0
	for i := range uint32(probeSize) {
		at := int(uint64(i*golden) * uint64(len(e.samples)) >> 32)
		if sample := e.samples[at]; isFinite(sample) {
			e.probe = append(e.probe, float64(sample))
			if step := sample - e.samples[max(0, at-neighbour)]; isFinite(step) {
				e.roughness += float64(step) * float64(step) / probeSize
			}
		}
	}
}

func (e *exposure) isLeft() bool {
	if e.width == 0 {
		return true
	}
	low, width, outside, far := float64(e.low), float64(e.width), 0, 0
	least, most := e.probe[0], e.probe[0]
	for _, sample := range e.probe {
		if distance := math.Abs(sample - low - width/2); distance > 0.6*width {
			if outside++; distance > 4*width {
				far++
			}
		}
		least, most = min(least, sample), max(most, sample)
	}
	if e.onNoise && far > 2*stuckInProbe { // the first thing to be seen, however small
		return true
	}
	// The probe may have missed the few bright points of a dark picture.
	return float64(outside) > outsideShare*float64(len(e.probe)) || most-least < faint*width && e.extent().width < faint*e.width
}

// fit leaves out a few stuck pixels. It reports false, and changes nothing, for a blank picture.
func (e *exposure) fit() bool {
	slices.Sort(e.probe)
	stuck := len(e.probe) * stuckInProbe / probeSize
	low, high := e.probe[stuck], e.probe[len(e.probe)-1-stuck]
	fitted := window{float32(low), float32(high - low)}
	if fitted.width == 0 {
		fitted = e.extent()
	}
	if !(fitted.width > 0) || !isFinite(fitted.width) || !isFinite(fitted.gain()) {
		return false
	}
	// Unrelated neighbours differ by twice the variance.
	e.window, e.onNoise = fitted, e.roughness > 1.7*stat.Variance(e.probe, nil)
	return true
}

// extent is the window that holds every sample.
func (e *exposure) extent() window {
	low, high := float32(e.probe[0]), float32(e.probe[0])
	for _, sample := range e.samples {
		if (sample < low || sample > high) && isFinite(sample) {
			low, high = min(low, sample), max(high, sample)
		}
	}
	return window{low, high - low}
}

func isFinite(value float32) bool { return value >= -math.MaxFloat32 && value <= math.MaxFloat32 }
