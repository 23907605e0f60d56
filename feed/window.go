package feed

import (
	"maps"
	"slices"
	"time"
)

// abandoned is how long a track may be silent before its unfinished window is dropped.
const abandoned = time.Hour

// Window is consecutive frames of one track.
type Window []*Message

// Windows cuts the messages of any number of sources into windows. It is for one
// goroutine, as a Subscriber's handler is.
type Windows struct {
	// Size is the frames in a window. Default: 30.
	Size int
	// Step is the frames from one window's beginning to the next's, up to Size,
	// which is the default.
	Step int

	open  map[Track]openWindow
	swept time.Time
}

type openWindow struct {
	frames Window
	used   time.Time
}

// Add takes the next message, which it keeps, and returns the window that it
// completes, or nil. No window spans missed frames, and a source's last frames
// are left out if they do not fill one.
func (w *Windows) Add(m *Message) Window {
	key, now := m.Track(), time.Now()
	if w.open == nil {
		w.open = map[Track]openWindow{}
	}
	if now.Sub(w.swept) > abandoned {
		maps.DeleteFunc(w.open, func(_ Track, o openWindow) bool { return now.Sub(o.used) > abandoned })
		w.swept = now
	}
	if m.Type != TypeFrame {
		delete(w.open, key)
		return nil
	}

	frames := w.open[key].frames
	if len(frames) > 0 && frames[len(frames)-1].Frame != m.Frame-1 {
		frames = nil
	}
	frames = append(frames, m)
	var full Window
	if size := positiveOr(w.Size, 30); len(frames) >= size {
		full, frames = frames, slices.Clone(frames[min(positiveOr(w.Step, size), size):])
	}
	w.open[key] = openWindow{frames, now}
	return full
}

func positiveOr(n, otherwise int) int {
	if n > 0 {
		return n
	}
	return otherwise
}
