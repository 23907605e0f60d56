package history

import (
	"cmp"
	"fmt"
	"time"
)

// A label is current for two of its windows, or for shortestLife if that is longer.
const shortestLife = 10 * time.Second

// Label is what the page needs of a classifier's message. Only Label is required.
type Label struct {
	Label       string   `json:"label"`
	Probability *float64 `json:"probability,omitempty"`
	Run         string   `json:"run"`
	// Start and End are the window's media times, and Wall is when it ended.
	Start float64   `json:"start"`
	End   float64   `json:"end"`
	Wall  time.Time `json:"wall"`
}

func (l Label) current() bool {
	return l.Label != "" && time.Since(l.Wall).Seconds() < max(shortestLife.Seconds(), 2*(l.End-l.Start))
}

// SetLabel takes a label that has just come, unless it is about an earlier run.
func (l *Log) SetLabel(label Label) {
	label.Label, label.Wall = fmt.Sprintf("%.200s", label.Label), cmp.Or(label.Wall, time.Now())
	l.mu.Lock()
	defer l.mu.Unlock()
	if label.Run == "" || label.Run == l.run {
		l.label = label
	}
}
