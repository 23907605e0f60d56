package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/kinesix/kinesix/feed"
)

// Span is how much motion a Log keeps.
const Span = time.Hour

// longestStep is the longest wait for a frame that is no gap. At one frame a second, jitter
// leaves some seconds with two frames and others with none.
const longestStep = 1500 * time.Millisecond

// Second is the mean motion of a second's frames. Velocities are in shorter sides of the
// picture a second, rightward and downward, so that they hold across a change of size.
type Second struct {
	// Time is when it began, in Unix seconds.
	Time int64 `json:"time"`
	// Moving is the share of the picture that moved against the background.
	Moving float32 `json:"moving,omitzero"`
	// VX and VY are the velocity against the background, as a mean over the whole picture.
	// Speed is much more than their length if things moved in opposite directions.
	VX    float32 `json:"vx,omitzero"`
	VY    float32 `json:"vy,omitzero"`
	Speed float32 `json:"speed,omitzero"`
	// PanX and PanY are the background's velocity, in which shaking cancels out.
	PanX float32 `json:"pan_x,omitzero"`
	PanY float32 `json:"pan_y,omitzero"`
}

// second is a Second and the number of frames in its means.
type second struct {
	Second
	frames   float32
	believed bool
}

// shown leaves out motion that was only noise.
func (s *second) shown() Second {
	if s.believed {
		return s.Second
	}
	return Second{Time: s.Time, PanX: s.PanX, PanY: s.PanY}
}

func (s *second) add(m *feed.Message) {
	background := cmp.Or(m.Background, &feed.Background{})
	motion := m.Motion.Against(*background)
	side := float32(max(1, min(m.Width, m.Height)))
	s.frames++
	average := func(mean *float32, value float32) { *mean += (value - *mean) / s.frames }
	average(&s.Moving, motion.Moving)
	average(&s.VX, motion.VX/side)
	average(&s.VY, motion.VY/side)
	average(&s.Speed, motion.Speed/side)
	average(&s.PanX, background.VX/side)
	average(&s.PanY, background.VY/side)
}

func (l *Log) addMotion(m *feed.Message) {
	if m.Motion == nil {
		return
	}
	now := m.Wall.Unix()
	if now < l.measured.Unix() { // the clock was set back
		l.seconds = l.seconds[:l.search(now)]
	}
	if l.measured.Unix() == now-2 && m.Wall.Sub(l.measured) < longestStep {
		l.second(now - 1).add(m)
		l.second(now - 1).believed = l.belief.moving
	}
	l.second(now).add(m)
	l.measured = m.Wall
}

func (l *Log) believe(from time.Time) {
	for i := l.search(from.Unix()); i < len(l.seconds); i++ {
		l.seconds[i].believed = true
	}
}

// second returns the last second, after adding it if its time is new.
func (l *Log) second(at int64) *second {
	if len(l.seconds) == 0 || l.seconds[len(l.seconds)-1].Time != at {
		l.seconds = appendLatest(l.seconds, second{Second: Second{Time: at}}, int(Span.Seconds())+1)
	}
	return &l.seconds[len(l.seconds)-1]
}

// search returns the index of the first second that is not before a time.
func (l *Log) search(at int64) int {
	i, _ := slices.BinarySearchFunc(l.seconds, at, func(s second, at int64) int { return cmp.Compare(s.Time, at) })
	return i
}

func (l *Log) secondsFrom(first int64) []Second {
	seconds := []Second{}
	for _, s := range l.seconds[l.search(first):] {
		seconds = append(seconds, s.shown())
	}
	return seconds
}
