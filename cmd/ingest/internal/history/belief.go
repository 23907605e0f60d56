package history

import (
	"time"

	"github.com/kinesix/kinesix/events"
	"github.com/kinesix/kinesix/feed"
)

// belief tells motion from the blips of noise, which at night would keep a chart busy. It has
// a Detector of its own, since a camera's settings may leave real motion out of its events.
type belief struct {
	detector *events.Detector
	moving   bool
}

// add returns the time from which the frames up to this one are believed, if this one is.
func (b *belief) add(m *feed.Message) (from time.Time, believed bool) {
	if b.detector == nil {
		b.detector, _ = events.NewDetector(events.Defaults()) // which are valid
	}
	whole := *m
	whole.Regions = nil
	found, _ := b.detector.Add(&whole) // frames without motion make no seconds anyway
	from = m.Wall
	for _, e := range found {
		if b.moving = e.Type == events.Started; b.moving {
			from = e.Wall
		}
	}
	return from, b.moving
}
