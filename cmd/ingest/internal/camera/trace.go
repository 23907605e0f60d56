package camera

import (
	"slices"

	"github.com/kinesix/kinesix/feed"
)

// traceLength is ten seconds of an ordinary camera.
const traceLength = 300

// TracePoint is the mean, over a frame's samples, of each of the first six features.
type TracePoint struct {
	Time     float64    `json:"time"`
	Features [6]float32 `json:"features"`
}

// Trace returns the recent points that come after the given media time.
func (c *Camera) Trace(after float64) []TracePoint {
	c.monitor.Lock()
	defer c.monitor.Unlock()
	return slices.DeleteFunc(slices.Clone(c.monitor.trace), func(p TracePoint) bool { return p.Time <= after })
}

func (m *monitor) extendTrace(frame *feed.Message) {
	if mean, ok := frame.Mean(); ok {
		point := TracePoint{Time: frame.Time}
		copy(point.Features[:], mean.Features)
		m.trace = append(m.trace[max(0, len(m.trace)+1-traceLength):], point)
	}
}
