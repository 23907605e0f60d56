package recognition

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/kinesix/kinesix/feed"
)

// abandoned is how long a track may be silent before it is forgotten.
const abandoned = time.Hour

// Embedder turns the messages of any number of sources into stretches with vectors. Its
// memory does not grow with their length. It is for one goroutine. The zero value uses
// context wherever there is any; [Model.Embedder] gives one that suits a model.
type Embedder struct {
	// Window, unless 0, is the seconds in a stretch. Otherwise a clip is one stretch, and
	// a camera's run is cut every DefaultWindow, or as the model was trained.
	Window float64

	model  *Model // nil without one
	tracks map[feed.Track]*track
	swept  time.Time
}

// track is what is remembered of one run of one source.
type track struct {
	path    string
	refused bool
	used    time.Time
	// last is the latest frame, without its samples, and interval the seconds that led up to it.
	last     feed.Message
	interval float64
	given    bool // a stretch has been returned

	open    *Stretch
	number  float64 // of the open window, counted from time 0
	encoder encoder
	mean    meanVector
}

// Add takes the next message, which it keeps, and returns the stretch that is complete
// now, or nil. Windows begin at whole multiples of their length, and a source's last one
// is left out if it is less than half full and not its only one.
//
// An error, which may wrap ErrUnsuited, concerns one run of one source, whose later
// messages are passed over. Other sources carry on.
func (e *Embedder) Add(m *feed.Message) (done *Stretch, err error) {
	t := e.track(m)
	switch {
	case m.Type == feed.TypeStart:
		t.begin(m)
	case m.Type == feed.TypeEnd:
		delete(e.tracks, m.Track())
		return t.finish(m, e.window(m)), nil
	case !t.refused:
		if done, err = e.addFrame(t, m); err != nil {
			*t = track{path: t.path, used: t.used, refused: true}
			return nil, fmt.Errorf("%s: %w", cmp.Or(t.path, m.Source), err)
		}
	}
	return done, nil
}

// Flush returns the last stretches of the sources that have had no end message.
func (e *Embedder) Flush() (stretches []*Stretch) {
	bySource := func(a, b *track) int { return cmp.Compare(a.last.Source+a.last.Run, b.last.Source+b.last.Run) }
	for _, t := range slices.SortedFunc(maps.Values(e.tracks), bySource) {
		if t.open == nil {
			continue
		}
		if s := t.finish(&t.last, e.window(&t.last)); s != nil {
			stretches = append(stretches, s)
		}
	}
	clear(e.tracks)
	return stretches
}

func (e *Embedder) track(m *feed.Message) *track {
	key, now := m.Track(), time.Now()
	if e.tracks == nil {
		e.tracks = map[feed.Track]*track{}
	}
	if now.Sub(e.swept) > abandoned {
		maps.DeleteFunc(e.tracks, func(_ feed.Track, t *track) bool { return now.Sub(t.used) > abandoned })
		e.swept = now
	}
	if e.tracks[key] == nil {
		e.tracks[key] = new(track)
	}
	e.tracks[key].used = now
	return e.tracks[key]
}

// window returns the length of a source's stretches, or 0 if it is not cut.
func (e *Embedder) window(m *feed.Message) float64 {
	if e.Window > 0 || !m.Live {
		return e.Window
	}
	return e.describedAtOnce()
}

func (e *Embedder) describedAtOnce() float64 {
	if e.model != nil {
		return e.model.Window
	}
	return DefaultWindow
}

func (e *Embedder) addFrame(t *track, m *feed.Message) (done *Stretch, err error) {
	if len(m.Samples) > 0 {
		if err := e.admit(t, m); err != nil {
			return nil, err
		}
	}
	window, number := e.window(m), 0.0
	if window > 0 {
		number = math.Floor(m.Time/window + 1e-6) // a time on the boundary may have been rounded down
	}
	if t.open != nil && number != t.number {
		done = t.close((t.number + 1) * window)
	}
	if t.open == nil {
		t.open, t.number = &Stretch{Source: m.Source, Run: m.Run, Path: t.path, FirstFrame: m.Frame, Start: number * window}, number
		if window == 0 && m.Frame > 1 { // a table of samples lacks frame 0
			t.open.Start = m.Time
		}
	}
	if frames := m.Frame - t.last.Frame; frames > 0 {
		t.interval = (m.Time - t.last.Time) / float64(frames)
	}
	t.last = feed.Message{Source: m.Source, Run: m.Run, Bank: m.Bank, Live: m.Live, Frame: m.Frame, Time: m.Time, Wall: m.Wall}
	if len(m.Samples) > 0 {
		t.encoder.add(m)
	}
	return done, nil
}

// admit checks a frame with samples. The first settles the track's features.
func (e *Embedder) admit(t *track, m *feed.Message) (err error) {
	if t.encoder.use == nil {
		f := featuresOf(m)
		if e.model != nil {
			f, err = e.model.Features, e.model.Features.accepts(f, "the model")
		}
		if err = cmp.Or(err, shipped().accepts(f)); err != nil {
			return err
		}
		t.encoder = encoder{features: f, seconds: e.describedAtOnce(), use: t.add}
	}
	return t.encoder.features.check(m)
}

func (t *track) begin(start *feed.Message) *track {
	*t = track{path: start.Path, used: t.used, last: *start}
	return t
}

// add takes the vector of a window of the open stretch.
func (t *track) add(vector []float32, frames int, a activity) {
	if a > t.open.activity {
		t.mean, t.open.activity = meanVector{}, a
	}
	if a == t.open.activity {
		t.mean.add(vector, frames)
	}
}

func (t *track) close(end float64) *Stretch {
	t.encoder.flush()
	s := t.open
	s.LastFrame, s.End, s.Wall = t.last.Frame, end, t.last.Wall
	s.Start, s.End = math.Round(s.Start*1e6)/1e6, math.Round(s.End*1e6)/1e6
	if s.Vector, s.windows = t.mean.values, t.mean.windows; s.Vector != nil {
		s.Features = t.encoder.features
	}
	t.open, t.mean, t.given = nil, meanVector{}, true
	return s
}

// finish returns the track's last stretch. A clip without frames has an empty one.
func (t *track) finish(m *feed.Message, window float64) *Stretch {
	end := t.last.Time + t.interval
	switch {
	case t.refused || t.open == nil && (t.given || m.Live):
		return nil
	case t.open == nil:
		return &Stretch{Source: m.Source, Run: m.Run, Path: t.path}
	case window == 0:
		return t.close(end)
	case t.given && end-t.open.Start < window/2-1e-6:
		return nil
	}
	return t.close(min(end, t.open.Start+window))
}
