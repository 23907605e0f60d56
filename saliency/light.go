package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

const (
	// leastGain is the smallest change of lighting that is worth taking out.
	leastGain = 0.001
	// leastWholeGain is the same for the picture as a whole, whose mean motion changes too.
	leastWholeGain = 0.01
	// darkestRow is the least mean brightness of which a ratio says anything.
	darkestRow = 0.25 * greyLevel
	// mostGain keeps a row that was nearly black from blowing up.
	mostGain = 4
)

// light finds by what factor the lighting of each row changed in a step. That covers
// flicker, a drifting exposure, and the bands that flicker makes with a rolling shutter.
type light struct {
	gains, means        []float32 // for each row of the map's level; the means are the previous frame's
	miss, before, after *plane.Plane
}

// newLight borrows planes of the flow, which is measured later.
func newLight(f *flow) *light {
	return &light{make([]float32, f.u.Height), make([]float32, f.u.Height), f.p, f.q, f.r}
}

func gain(after, before, least float32) float32 {
	if min(after, before) <= least {
		return 1
	}
	return min(max(after/before, 1.0/mostGain), mostGain)
}

// measure reports whether the lighting changed, and if so leaves the gains set.
func (l *light) measure(previous, current *plane.Plane) bool {
	var before, after float32
	darkest := darkestRow * float32(previous.Width)
	for y := range l.gains {
		a, b := vec.Sum(previous.Row(y)), vec.Sum(current.Row(y))
		l.gains[y], l.means[y] = gain(b, a, darkest), a/float32(previous.Width)
		before, after = before+a, after+b
	}
	if !l.mostRowsChanged() {
		return false
	}
	if l.fitRows(previous, current) && !l.texturesMoved(previous, current) {
		return true
	}
	whole := gain(after, before, darkest*float32(previous.Height))
	vec.Affine(l.gains, l.gains, 0, whole)
	return vec.Abs(whole-1) > leastWholeGain
}

func (l *light) mostRowsChanged() bool {
	changed := 0
	for _, g := range l.gains {
		if vec.Abs(g-1) > leastGain {
			changed++
		}
	}
	return 5*changed > 3*len(l.gains)
}

// fitRows refines the gains, leaving out the pixels that they do not fit, such as a
// mover's. It reports whether they are more than noise would give.
func (l *light) fitRows(previous, current *plane.Plane) bool {
	const rounds, inlier, quiet, beyondNoise = 3, 6, 0.3 * greyLevel, 0.5
	weight := l.before
	for range rounds {
		typical := l.typicalMiss(previous, current)
		if !l.mostRowsChanged() || l.change() <= beyondNoise*typical {
			return false
		}
		l.subtract(previous, current)
		vec.Mul(l.miss.Pix, l.miss.Pix, l.miss.Pix)
		vec.Inlier(weight.Pix, l.miss.Pix, previous.Pix, float32(inlier*typical)+quiet*quiet)
		for y := range l.gains {
			l.gains[y] = gain(vec.Dot(weight.Row(y), current.Row(y)), vec.Dot(weight.Row(y), previous.Row(y)), 0)
		}
	}
	return l.mostRowsChanged()
}

// subtract sets miss to the change that the gains leave.
func (l *light) subtract(previous, current *plane.Plane) {
	for y, g := range l.gains {
		row := l.miss.Pix[y*l.miss.Stride:][:l.miss.Stride]
		vec.Combine(row, current.Pix[y*l.miss.Stride:], previous.Pix[y*l.miss.Stride:], 1, -g)
	}
}

// step is how much a row's gain changes its mean.
func (l *light) step(y int) float32 { return (l.gains[y] - 1) * l.means[y] }

// change is the mean of the rows' squared steps.
func (l *light) change() (sum float32) {
	for y := range l.gains {
		sum += float32(l.step(y) * l.step(y))
	}
	return sum / float32(len(l.gains))
}

// typicalMiss is the median squared change that the gains leave, in a sparse sample.
func (l *light) typicalMiss(previous, current *plane.Plane) float32 {
	var h histogram
	for y := 0; y < previous.Height; y += 3 {
		for x := 0; x < previous.Width; x += 5 {
			miss := current.At(x, y) - float32(l.gains[y]*previous.At(x, y))
			h.add(miss*miss, 1)
		}
	}
	return h.quantile(0.5)
}

// texturesMoved tells rows that changed because the picture moved up or down. Under bands
// of light, the texture along the rows stays where it is. Stripes without any count as moving.
func (l *light) texturesMoved(previous, current *plane.Plane) bool {
	const leastLikeness, faintTexture, mostExplained = 0.25, 0.15 * greyLevel, 0.15
	l.subtract(previous, current)
	vec.Combine(l.before.Pix, previous.Shifted(0, 1), previous.Shifted(0, -1), 0.5, -0.5)
	vec.Combine(l.after.Pix, current.Shifted(0, 1), current.Shifted(0, -1), 0.5, -0.5)
	var along float32 // the rows' steps times their slopes
	for y := range l.gains {
		for _, slopes := range [...][]float32{l.before.Row(y), l.after.Row(y)} {
			mean := vec.Sum(slopes) / float32(len(slopes))
			vec.Affine(slopes, slopes, 1, -mean)
			along += float32(l.step(y)*mean) / float32(2*len(l.gains))
		}
	}
	l.before.Isolate()
	l.after.Isolate()
	a, b := l.before.Pix, l.after.Pix
	shared, faint := vec.Dot(a, b), float32(faintTexture*faintTexture*float32(previous.Width*previous.Height))
	if shared-faint <= leastLikeness*vec.Sqrt(vec.Dot(a, a)*vec.Dot(b, b)) {
		return true
	}
	rising := (vec.Dot(l.miss.Pix, a) + vec.Dot(l.miss.Pix, b)) / (2 * shared)
	return rising*along > mostExplained*l.change()
}

// apply multiplies a frame by the gains, and leaves every level extended.
func (l *light) apply(frame plane.Pyramid, scaler *plane.Scaler) {
	grid, last := frame[0], len(l.gains)-1
	for y := range grid.Height {
		at := min(max(float32(2*y+1-grid.Height+2*last)/4, 0), float32(last))
		above, below := l.gains[int(at)], l.gains[min(int(at)+1, last)]
		vec.Affine(grid.Row(y), grid.Row(y), above+float32((at-float32(int(at)))*(below-above)), 0)
	}
	for y, g := range l.gains {
		vec.Affine(frame[mapLevel].Row(y), frame[mapLevel].Row(y), g, 0)
	}
	scaler.Build(frame, mapLevel)
	grid.Extend()
	frame[len(frame)-1].Extend()
}
