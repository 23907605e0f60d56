package video

import (
	"sync"
	"time"
)

const lookInterval = 5 * time.Millisecond

// traffic tells whether a camera's link is full. One with room falls silent between two frames.
//
// That matters for frames without timestamps. On a full link they come at the link's pace,
// which says nothing of when they were taken.
type traffic struct {
	stop chan struct{}

	mu      sync.Mutex
	looks   int           // since the last frame
	longest time.Duration // of the silences that those found

	last time.Time // when that frame came
	busy int       // rises with each frame that follows no pause, and falls with each that does
	full bool
}

// watchTraffic keeps asking how long the link has been silent, until close.
func watchTraffic(silence func() (time.Duration, bool)) *traffic {
	t := &traffic{stop: make(chan struct{})}
	go func() {
		for ticks := time.Tick(lookInterval); ; {
			select {
			case <-t.stop:
				return
			case <-ticks:
				if lasted, ok := silence(); ok {
					t.look(lasted)
				}
			}
		}
	}()
	return t
}

func (t *traffic) look(silence time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.looks, t.longest = t.looks+1, max(t.longest, silence)
}

// frame notes that one has come. A reader that is behind keeps the link busy by itself.
func (t *traffic) frame(came time.Time, caughtUp bool) {
	const fewestLooks, pausesInAnInterval, fullAt, most = 4, 6, 3, 8
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.last.IsZero() || !caughtUp:
	case t.longest > max(came.Sub(t.last)/pausesInAnInterval, lookInterval):
		t.busy = max(t.busy-1, 0)
	case t.looks >= fewestLooks:
		t.busy = min(t.busy+1, most)
	}
	t.full = t.busy >= fullAt || t.full && t.busy > 0
	t.last, t.looks, t.longest = came, 0, 0
}

func (t *traffic) close() { close(t.stop) }
