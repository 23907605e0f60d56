// Package history remembers what a camera has seen lately, so that a live page that was
// opened just now can show it. Its memory is bounded, and its times are this machine's.
package history

import (
	"sync"
	"time"

	"github.com/kinesix/kinesix/feed"
)

// Log is one camera's history. The zero value is empty, and any goroutine may use it.
type Log struct {
	mu         sync.Mutex
	model, run string // of the last frame
	seconds    []second
	measured   time.Time // of the last frame in seconds
	belief     belief
	features   []Features
	label      Label
}

// Recent is what the page shows of a Log.
type Recent struct {
	// Now is the clock that all the times are on, in Unix seconds. A viewer's may differ.
	Now float64 `json:"now"`
	// Model is that of the last frame.
	Model string `json:"model"`
	// Seconds are oldest first, and lack those in which nothing was measured.
	Seconds []Second `json:"seconds"`
	// Label is there only while it is current.
	Label Label `json:"label,omitzero"`
}

// Add takes a camera's messages, in order.
func (l *Log) Add(m *feed.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	from, believed := l.belief.add(m)
	if m.Type != feed.TypeFrame {
		return
	}
	l.model, l.run = m.Model, m.Run
	l.addMotion(m)
	if believed {
		l.believe(from)
	}
	l.addFeatures(m)
}

// Recent returns the history, with the seconds of the last span.
func (l *Log) Recent(span time.Duration) Recent {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	recent := Recent{Now: unix(now), Model: l.model, Seconds: l.secondsFrom(now.Add(-span).Unix())}
	if l.label.current() {
		recent.Label = l.label
	}
	return recent
}

func unix(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

// appendLatest appends an item, and lets go of all but the latest most.
func appendLatest[T any](items []T, item T, most int) []T {
	return append(items[max(0, len(items)+1-most):], item)
}
