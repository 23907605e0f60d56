package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/events"
	"github.com/kinesix/kinesix/feed"
)

// keptEvents is how many of a camera's events are kept for the page.
const keptEvents = 50

// eventFinder publishes one camera's events, and keeps the latest of them and its figures
// for the metrics.
type eventFinder struct {
	publisher *feed.Publisher

	mutex    sync.Mutex
	detector *events.Detector
	recent   []events.Event       // oldest first
	areas    map[string]areaState // by region; "" is the whole picture
}

// areaState is what the metrics say of the whole picture or a region.
type areaState struct {
	motion  feed.Motion // in the last frame that had one
	open    bool
	events  int
	seconds float64 // in the events that have ended
}

func newEventFinder(c *camera.Camera, publisher *feed.Publisher) *eventFinder {
	detector, _ := events.NewDetector(c.Events()) // Load has checked them
	return &eventFinder{publisher: publisher, detector: detector, areas: map[string]areaState{}}
}

func (f *eventFinder) add(ctx context.Context, m *feed.Message) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if m.Motion != nil {
		f.measured("", *m.Motion)
		for _, region := range m.Regions {
			f.measured(region.Name, region.Motion)
		}
	}
	found, _ := f.detector.Add(m) // a model without motion was logged at the start
	return f.publish(ctx, found)
}

func (f *eventFinder) measured(region string, motion feed.Motion) {
	area := f.areas[region]
	area.motion = motion
	f.areas[region] = area
}

// closeIfLost ends the events of a camera that has been away for longer than the gap.
// Its next frame would end them too, but that may never come.
func (f *eventFinder) closeIfLost(ctx context.Context, c *camera.Camera) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if status := c.Status(); status.State != camera.Down && status.State != camera.Stalled || status.Age < c.Events().Gap.Seconds() {
		return nil
	}
	for region := range f.areas {
		f.measured(region, feed.Motion{})
	}
	ended, _ := f.detector.Close()
	return f.publish(ctx, ended)
}

func (f *eventFinder) publish(ctx context.Context, found []events.Event) (err error) {
	for _, e := range found {
		f.record(e)
		err = errors.Join(err, f.publisher.Post(ctx, feed.Events, e.Source, string(e.Type)+"/"+e.ID(), e))
	}
	return err
}

func (f *eventFinder) record(e events.Event) {
	area := f.areas[e.Region]
	if area.open = e.Type == events.Started; area.open {
		area.events++
	} else {
		area.seconds += e.End - e.Start
	}
	f.areas[e.Region] = area

	same := func(other events.Event) bool {
		return other.Run == e.Run && other.Region == e.Region && other.Frame == e.Frame
	}
	if i := slices.IndexFunc(f.recent, same); i >= 0 {
		f.recent[i] = e
	} else {
		f.recent = append(f.recent, e)
	}
	// The oldest to have ended makes room, so that what is going on is always listed.
	for len(f.recent) > keptEvents {
		i := slices.IndexFunc(f.recent, func(other events.Event) bool { return other.Type == events.Ended })
		if i < 0 {
			break
		}
		f.recent = slices.Delete(f.recent, i, i+1)
	}
}

func (f *eventFinder) snapshot() map[string]areaState {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return maps.Clone(f.areas)
}

// latest returns the recent events, oldest first and each once.
func (f *eventFinder) latest() []events.Event {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return append([]events.Event{}, f.recent...)
}

func (s *Service) closeLostEvents(ctx context.Context) {
	for _, m := range *s.running.Load() {
		if err := m.events.closeIfLost(ctx, m.Camera); err != nil {
			s.Log.Error("an event's end was not published", "name", m.Status().Name, "error", err)
		}
	}
}

// flushEvents waits a little for the ends that stopping the cameras gave. Closing the
// Publisher reports any that are left.
func (s *Service) flushEvents(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
	defer cancel()
	_ = s.Publisher.Flush(ctx)
}
