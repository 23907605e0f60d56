package recognition

import (
	"math"
	"slices"
	"sort"

	"github.com/kinesix/kinesix/feed"
)

// The layout of a sample's context, and the features that one descriptor takes.
const (
	contextPart  = 32
	contextLen   = 3 * contextPart
	featuresPart = 6
)

// kind is one way to describe the samples or the frames of a window. Each has its own words.
type kind struct {
	name string
	// words counts those that are stored, and weight is the kind's share in a vector.
	words  int
	weight float32
	// A descriptor starts with the context's numbers between from and to. For each number
	// after those, mirror has -1 if it changes sign in a mirror image, and otherwise 1.
	from, to int
	mirror   []float32
	// describe returns the descriptors, back to back.
	describe func(*window) descriptors
}

// placeMirror is that of the three numbers that end the descriptor of a sample.
var placeMirror = []float32{-1, 1, 1}

func kindsOf(f Features) []kind {
	kinds := []kind{
		{name: "path", words: 32, weight: 1, mirror: append([]float32{-1, 1, -1, 1, -1, 1, -1, 1}, placeMirror...), describe: (*window).paths},
		{name: "neighbours", words: 32, weight: 1, mirror: append([]float32{-1, 1, -1, 1, 1, 1, -1, 1, -1, -1, 1}, placeMirror...), describe: (*window).neighbours},
		{name: "frame", words: 16, weight: 0.7, mirror: []float32{-1, 1, 1, 1, 1, 1, 1, -1, 1, 1, -1, 1, 1, -1, 1}, describe: (*window).wholeFrames},
	}
	for first := 0; first < f.Outputs; first += featuresPart {
		kinds = append(kinds, kind{
			name: "features", words: 32, weight: float32(min(featuresPart, f.Outputs-first)) / float32(f.Outputs),
			mirror:   append([]float32{-1, -1, 1, 1, 1, 1, -1, 1}, placeMirror...),
			describe: func(w *window) descriptors { return w.features(first) },
		})
	}
	if f.ContextBank == "" {
		return kinds
	}
	for i, name := range []string{"context_velocity", "context_boundaries", "context_edges"} {
		from, to := i*contextPart, (i+1)*contextPart
		kinds = append(kinds, kind{
			name: name, words: 32, weight: 3, from: from, to: to, mirror: placeMirror,
			describe: func(w *window) descriptors { return w.contexts(from, to) },
		})
	}
	return kinds
}

type descriptors []float32

// add holds the values within bounds, so that no input can make a vector infinite or NaN.
func (d *descriptors) add(values ...float32) {
	const limit = 200
	for _, v := range values {
		if !(v >= -limit && v <= limit) {
			v = 0
		}
		*d = append(*d, v)
	}
}

// window is a few seconds of frames. Lengths are in shorter sides of the picture, from its
// centre, and times in seconds, so nothing depends on the resolution or the frame rate.
type window struct {
	frames []frame
	points []point
	// x and y are the points' centre.
	x, y float32
}

type frame struct {
	*feed.Message
	side   float32
	phase  float32 // from -0.5 at the window's start to 0.5 at its end
	first  int     // of its points among the window's
	points []point
}

type point struct {
	*feed.Sample
	x, y float32
	// vx and vy are the velocity less the background's, and u and v the same when compressed.
	vx, vy, u, v float32
}

// withoutStutter leaves out the frames that video whose rate was raised repeats now and
// then, though nothing has stopped.
func withoutStutter(messages []*feed.Message) (kept []*feed.Message) {
	const longestStutter = 0.15
	changed := math.Inf(-1)
	for _, m := range messages {
		if !slices.Contains(m.Flags, feed.FlagRepeat) {
			changed = m.Time
		} else if m.Time-changed < longestStutter {
			continue
		}
		kept = append(kept, m)
	}
	return kept
}

func newWindow(messages []*feed.Message) *window {
	w := new(window)
	began, duration := messages[0].Time, messages[len(messages)-1].Time-messages[0].Time
	for _, m := range withoutStutter(messages) {
		f := frame{Message: m, side: float32(min(m.Width, m.Height)), phase: float32((m.Time - began - duration/2) / (duration + 1e-9)), first: len(w.points)}
		background := f.background()
		for i := range m.Samples {
			s := &m.Samples[i]
			p := point{Sample: s, x: (s.X - float32(m.Width)/2) / f.side, y: (s.Y - float32(m.Height)/2) / f.side}
			p.vx, p.vy = (s.VX-background.VX)/f.side, (s.VY-background.VY)/f.side
			p.u, p.v = compress(p.vx, p.vy, slowSpeed)
			w.points, w.x, w.y = append(w.points, p), w.x+p.x, w.y+p.y
		}
		w.frames = append(w.frames, f)
	}
	for i, f := range w.frames {
		w.frames[i].points = w.points[f.first:][:len(f.Samples)]
	}
	w.x, w.y = w.x/float32(len(w.points)), w.y/float32(len(w.points))
	return w
}

func (f frame) background() feed.Background {
	if f.Background == nil {
		return feed.Background{}
	}
	return *f.Background
}

// Speeds count in proportion below these, and by their logarithm above.
const slowSpeed, slowCamera = 0.05, 0.02

func compress(x, y, knee float32) (u, v float32) {
	gain := compression(sqrt(x*x+y*y), knee)
	return gain * x, gain * y
}

func compression(length, knee float32) float32 {
	if length == 0 {
		return 0
	}
	return float32(math.Asinh(float64(length/knee))) / length
}

// eachPoint has describe begin a descriptor for each point, and ends it with the point's
// place in the window.
func (w *window) eachPoint(describe func(d *descriptors, f *frame, p *point)) (d descriptors) {
	for i := range w.frames {
		f := &w.frames[i]
		for j := range f.points {
			p := &f.points[j]
			describe(&d, f, p)
			d.add(p.x-w.x, p.y-w.y, f.phase)
			if i == 0 && j == 0 {
				d = slices.Grow(d, len(d)*len(w.points))
			}
		}
	}
	return d
}

func (w *window) contexts(from, to int) descriptors {
	return w.eachPoint(func(d *descriptors, _ *frame, p *point) { d.add(p.Context[from:to]...) })
}

// features describes each point by six of the bank's outputs, and its velocity. They are
// measured against the window's own, so that the words suit a bank of any scale.
func (w *window) features(first int) descriptors {
	sixOf := func(p *point) (y [featuresPart]float32, length float32) {
		copy(y[:], p.Features[first:])
		// A mirror swaps the orthonormal bank's first two outputs, and its next two.
		y = [...]float32{y[0] - y[1], y[2] - y[3], y[0] + y[1], y[2] + y[3], y[4], y[5]}
		for _, v := range y {
			length += v * v
		}
		return y, sqrt(length)
	}
	var total float32
	for i := range w.points {
		_, length := sixOf(&w.points[i])
		total += length
	}
	knee := 0.3 * total / float32(len(w.points))
	return w.eachPoint(func(d *descriptors, _ *frame, p *point) {
		y, length := sixOf(p)
		gain := compression(length, knee)
		d.add(gain*y[0], gain*y[1], gain*y[2], gain*y[3], gain*y[4], gain*y[5], p.u, p.v)
	})
}

// around returns the points within some seconds of a time. To bound the work at high rates
// it also returns a step, by which to pass over some of them.
func (w *window) around(time, seconds float64) (points []point, step int) {
	const most = 80
	firstAfter := func(time float64) int {
		if i := sort.Search(len(w.frames), func(i int) bool { return w.frames[i].Time > time }); i < len(w.frames) {
			return w.frames[i].first
		}
		return len(w.points)
	}
	first := firstAfter(time - seconds)
	points = w.points[first:max(first, firstAfter(time+seconds))] // an edited table's times may not rise
	return points, 1 + len(points)/most
}

// nearness is 1 at no distance, and a quarter at a distance of 1.
func nearness(dx, dy float32) float32 {
	spread := 1 + dx*dx + dy*dy
	return 1 / (spread * spread)
}

// paths describes each point by the velocity near it now, and at three earlier times.
func (w *window) paths() descriptors {
	const lag, reach = 0.135, 0.1
	return w.eachPoint(func(d *descriptors, f *frame, p *point) {
		for back := range 4 {
			sum, vx, vy := float32(1e-3), float32(0), float32(0)
			others, step := w.around(max(f.Time-lag*float64(back), w.frames[0].Time), lag/2+0.003)
			for i := 0; i < len(others); i += step {
				o := &others[i]
				weight := nearness((o.x-p.x)*(1/reach), (o.y-p.y)*(1/reach))
				sum, vx, vy = sum+weight, vx+weight*o.vx, vy+weight*o.vy
			}
			d.add(compress(vx/sum, vy/sum, slowSpeed))
		}
	})
}

// neighbours describes each point by the shape of the cloud of points around it, and by
// how their velocity changes across that cloud.
func (w *window) neighbours() descriptors {
	const seconds, reach = 0.105, 0.12
	return w.eachPoint(func(d *descriptors, f *frame, p *point) {
		var sum, u, v, x, y, xx, yy, xy, xu, yu, xv, yv float32
		others, step := w.around(f.Time, seconds)
		for i := 0; i < len(others); i += step {
			o := &others[i]
			dx, dy := (o.x-p.x)*(1/reach), (o.y-p.y)*(1/reach)
			weight := nearness(dx, dy)
			wx, wy := weight*dx, weight*dy
			sum, u, v, x, y = sum+weight, u+weight*o.u, v+weight*o.v, x+wx, y+wy
			xx, yy, xy = xx+wx*dx, yy+wy*dy, xy+wx*dy
			xu, yu, xv, yv = xu+wx*o.u, yu+wy*o.u, xv+wx*o.v, yv+wy*o.v
		}
		u, v, x, y = u/sum, v/sum, x/sum, y/sum
		d.add(u, v, x, y, xx/sum, yy/sum, xy/sum, xu/sum-x*u, yu/sum-y*u, xv/sum-x*v, yv/sum-y*v)
	})
}

// wholeFrames describes each frame by its points' means and spreads, and by its own numbers.
func (w *window) wholeFrames() (d descriptors) {
	for _, f := range w.frames {
		var mean, spread [4]float32
		share := 1 / float32(len(f.points))
		for _, p := range f.points {
			for i, value := range [...]float32{p.u, p.v, p.x, p.y} {
				mean[i], spread[i] = mean[i]+share*value, spread[i]+share*value*value
			}
		}
		for i := range spread {
			spread[i] = sqrt(max(spread[i]-mean[i]*mean[i], 0))
		}
		var moving float32
		if f.Motion != nil {
			moving = sqrt(f.Motion.Moving)
		}
		b := f.background()
		panX, panY := compress(b.VX/f.side, b.VY/f.side, slowCamera)
		zoom, _ := compress(b.Zoom, 0, slowCamera)
		d.add(mean[0], mean[1], spread[0], spread[1], spread[2], spread[3], moving, panX, panY, zoom, mean[2]-w.x, mean[3]-w.y, f.phase, mean[2], mean[3])
	}
	return d
}
