package recognition

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// DefaultWindow is the seconds of footage that are described at a time.
const DefaultWindow = 2.0

// A window is made longer until it has this many frames, as in a time-lapse, and is cut
// short at this many samples, which bounds its memory.
const (
	fewestFrames = 8
	mostSamples  = 20_000
)

// Stretch is a clip, or a part of a clip or of a camera's run, with its vector.
type Stretch struct {
	Source string `json:"source"`
	Run    string `json:"run"`
	// Path is empty if the start message was not seen, as in a CSV file.
	Path       string `json:"path,omitempty"`
	FirstFrame int    `json:"first_frame"`
	LastFrame  int    `json:"last_frame"`
	// Start and End are in seconds of media time.
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	// Wall is when a camera's last frame was decoded. It is zero for a clip.
	Wall time.Time `json:"wall,omitzero"`

	// Features and Vector are zero if the stretch has no samples.
	Features Features `json:"-"`
	// Vector is the mean of the vectors of the stretch's windows, each of length 1. Its
	// first half is the same for a mirror image, and its second half changes sign. Windows
	// in which nothing moves count only if there are no others.
	Vector []float32 `json:"-"`

	windows  int
	activity activity
}

// Name returns the path, or else the source.
func (s *Stretch) Name() string { return cmp.Or(s.Path, s.Source) }

// encoder turns the frames of a stretch into a vector for each window. The last window
// takes what is left, so it is from half to one and a half times as long as the others.
type encoder struct {
	features Features
	seconds  float64
	use      func(vector []float32, frames int, a activity)

	frames  []*feed.Message
	samples int
}

// add takes a frame whose samples have been checked.
func (e *encoder) add(m *feed.Message) {
	e.frames, e.samples = append(e.frames, m), e.samples+len(m.Samples)
	began := e.frames[0].Time
	if e.samples > mostSamples {
		e.flush()
	} else if m.Time-began >= 1.5*e.seconds && len(e.frames) >= 2*fewestFrames {
		e.encode(max(fewestFrames, slices.IndexFunc(e.frames, func(m *feed.Message) bool { return m.Time-began >= e.seconds })))
	}
}

func (e *encoder) flush() {
	if len(e.frames) > 0 {
		e.encode(len(e.frames))
	}
}

func (e *encoder) encode(frames int) {
	e.use(shipped().encode(e.features, e.frames[:frames]), frames, activityOf(e.frames[:frames]))
	for _, m := range e.frames[:frames] {
		e.samples -= len(m.Samples)
	}
	e.frames = slices.Delete(e.frames, 0, frames)
}

// meanVector is the mean of windows' vectors, each weighing as much as it has frames.
type meanVector struct {
	values          []float32
	frames, windows int
}

// add keeps the vector.
func (m *meanVector) add(vector []float32, frames int) {
	if m.frames, m.windows = m.frames+frames, m.windows+1; m.values == nil {
		m.values = vector
		return
	}
	share := float32(frames) / float32(m.frames)
	vec.Combine(m.values, m.values, vector, 1-share, share)
}

// check refuses a frame whose samples are not what f says, so that the arithmetic can
// rely on them.
func (f Features) check(m *feed.Message) error {
	for i := range m.Samples {
		switch s := &m.Samples[i]; {
		case len(s.Features) != f.Outputs || f.Outputs == 0:
			return fmt.Errorf("frame %d has a sample with %d features", m.Frame, len(s.Features))
		case f.ContextBank != "" && len(s.Context) != contextLen:
			return fmt.Errorf("frame %d has a sample with %d numbers of context, not %d", m.Frame, len(s.Context), contextLen)
		}
	}
	if m.Width < 1 || m.Height < 1 || math.IsNaN(m.Time) {
		return fmt.Errorf("frame %d lacks its width, height or time", m.Frame)
	}
	return nil
}
