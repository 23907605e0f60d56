package recognition

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kinesix/kinesix/feed"
)

// mostExamples bounds the memory and time that long recordings take. Beyond it,
// neighbouring windows are averaged, until each labelled stretch is down to one.
const mostExamples = 4096

// mostAtOnce bounds the clips whose last frames wait for an end message. In a table without
// a status column, all the ends come after the last row.
const mostAtOnce = 500

// Clip names a clip or a camera. Path is empty if its start message was not seen.
type Clip struct{ Source, Path string }

// Name returns the path, or else the source.
func (c Clip) Name() string { return cmp.Or(c.Path, c.Source) }

// Annotation says what a clip, or a stretch of it, shows.
type Annotation struct {
	Label string
	// Group, if set, names what must be held out together, such as a person.
	Group string
	// Start and End are in seconds. An End of 0 is the clip's end.
	Start, End float64
}

// Trainer collects labelled footage and learns a Model from it. It keeps about 20 kB for
// each labelled clip or stretch, however long. It is for one goroutine.
type Trainer struct {
	// Annotate is asked about each run of a source, at its first message. A run that
	// gets no annotations is passed over. It is required.
	Annotate func(first *feed.Message) []Annotation
	// Window is the seconds of footage that are described at a time. Default: DefaultWindow.
	Window float64
	// Notice, if set, is told of footage that cannot be used in full.
	Notice func(text string)

	open     map[feed.Track]*recording
	finished map[string]*recording // by the clip's name
	runs     int
	recent   []*recording // the last to open, which may hold frames
	// examples counts those of all lessons, of which each may keep perLesson.
	examples, perLesson int
}

// recording is one run of one clip.
type recording struct {
	Clip
	run      string
	number   int // in the order of first messages
	complete bool
	features Features // zero until the first samples
	lessons  []*lesson
}

// lesson is an annotation, with the vectors of its footage.
type lesson struct {
	Annotation
	*recording
	encoder  encoder
	examples []example
	activity activity // of its examples

	class, fold int
}

type example struct {
	packed
	frames, windows int
}

// Add takes the next message, which it keeps. If a clip comes more than once, its last
// complete run is learned from.
func (t *Trainer) Add(m *feed.Message) error {
	if t.open == nil {
		t.open, t.finished, t.perLesson = map[feed.Track]*recording{}, map[string]*recording{}, mostExamples
	}
	r := t.open[m.Track()]
	if r == nil {
		r = &recording{Clip: Clip{m.Source, m.Path}, run: m.Run, number: t.runs}
		t.runs++
		for _, a := range t.Annotate(m) {
			r.lessons = append(r.lessons, &lesson{Annotation: a, recording: r})
		}
		t.open[m.Track()], t.recent = r, append(t.recent, r)
		if len(t.recent) > mostAtOnce {
			t.recent[0].flush()
			t.recent = t.recent[1:]
		}
	}
	if m.Type == feed.TypeEnd {
		delete(t.open, m.Track())
		r.complete = m.Status == feed.Complete
		t.finish(r)
	} else if len(m.Samples) > 0 && len(r.lessons) > 0 {
		if err := t.addFrame(r, m); err != nil {
			return fmt.Errorf("%s: %w", r.Name(), err)
		}
	}
	return nil
}

func (t *Trainer) addFrame(r *recording, m *feed.Message) error {
	if r.features == (Features{}) {
		r.features = featuresOf(m)
		if err := shipped().accepts(r.features); err != nil {
			return err
		}
		for _, l := range r.lessons {
			l.encoder = encoder{features: r.features, seconds: t.window(), use: func(vector []float32, frames int, a activity) {
				t.keep(l, vector, frames, a)
			}}
		}
	}
	if err := r.features.check(m); err != nil {
		return err
	}
	for _, l := range r.lessons {
		if l.End > 0 && m.Time >= l.End {
			l.encoder.flush()
		} else if m.Time >= l.Start {
			l.encoder.add(m)
		}
	}
	return nil
}

func (t *Trainer) window() float64 { return cmp.Or(max(t.Window, 0), DefaultWindow) }

func (t *Trainer) notice(format string, args ...any) {
	if t.Notice != nil {
		t.Notice(fmt.Sprintf(format, args...))
	}
}

func (t *Trainer) keep(l *lesson, vector []float32, frames int, a activity) {
	if a < l.activity {
		return
	}
	if a > l.activity {
		t.examples -= len(l.examples)
		l.examples, l.activity = nil, a
	}
	l.examples = append(l.examples, example{pack(vector), frames, 1})
	t.examples += 1 - l.shrink(t.perLesson)
	for t.examples > mostExamples && t.perLesson > 1 {
		t.perLesson = t.perLesson * 3 / 4
		for _, r := range t.open {
			t.shrink(r, t.perLesson)
		}
		for _, r := range t.finished {
			t.shrink(r, t.perLesson)
		}
	}
}

func (t *Trainer) shrink(r *recording, perLesson int) {
	for _, l := range r.lessons {
		t.examples -= l.shrink(perLesson)
	}
}

// shrink averages the shortest neighbours until few enough are left, and returns how many went.
func (l *lesson) shrink(most int) (merged int) {
	for ; len(l.examples) > most; merged++ {
		at, frames := 0, func(i int) int { return l.examples[i].frames + l.examples[i+1].frames }
		for i := range len(l.examples) - 1 {
			if frames(i) < frames(at) {
				at = i
			}
		}
		pair := l.examples[at : at+2]
		mean := meanOf(pair)
		l.examples = slices.Replace(l.examples, at, at+2, example{pack(mean.values), mean.frames, pair[0].windows + pair[1].windows})
	}
	return merged
}

func meanOf(examples []example) (mean meanVector) {
	for _, e := range examples {
		mean.add(e.unpack(), e.frames)
	}
	return mean
}

func (r *recording) flush() {
	for _, l := range r.lessons {
		l.encoder.flush()
	}
}

func (t *Trainer) finish(r *recording) {
	if len(r.lessons) == 0 {
		return
	}
	r.flush()
	earlier := t.finished[r.Name()]
	if earlier != nil && earlier.run != r.run {
		t.notice("%s is there more than once, and only its last complete run is used", r.Name())
	}
	// The same run comes again when reduce serve has stored it under another bank.
	if earlier == nil || earlier.run != r.run && (r.complete || !earlier.complete) {
		t.finished[r.Name()], r = r, earlier
	}
	t.forget(r)
}

func (t *Trainer) forget(r *recording) {
	if r != nil {
		for _, l := range r.lessons {
			t.examples -= len(l.examples)
			l.examples = nil
		}
	}
}

// Drop forgets a clip that was annotated by mistake. Call it after the last Add.
func (t *Trainer) Drop(clip Clip) {
	t.finishAll()
	t.forget(t.finished[clip.Name()])
	delete(t.finished, clip.Name())
}

func (t *Trainer) finishAll() {
	for _, r := range slices.SortedFunc(maps.Values(t.open), func(a, b *recording) int { return a.number - b.number }) {
		t.finish(r)
	}
	clear(t.open)
}

func (l *lesson) String() string {
	switch {
	case l.End > 0:
		return fmt.Sprintf("%s from %g to %g s", l.Name(), l.Start, l.End)
	case l.Start > 0:
		return fmt.Sprintf("%s from %g s", l.Name(), l.Start)
	}
	return l.Name()
}
