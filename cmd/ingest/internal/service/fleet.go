package service

import (
	"context"
	"slices"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/history"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/saliency"
)

// member is a running camera.
type member struct {
	*camera.Camera
	stop context.CancelFunc
	done chan struct{}

	history      *history.Log
	events       *eventFinder
	viewfinder   viewfinder
	labelSubject string
}

// apply runs the wanted cameras, and touches none that is the same.
func (s *Service) apply(ctx context.Context, wanted []*camera.Camera) (started, stopped int) {
	var kept, leaving []*member
	for _, m := range *s.running.Load() {
		if slices.ContainsFunc(wanted, m.Same) && m.Status().State != camera.Stopped {
			kept = append(kept, m)
		} else {
			leaving = append(leaving, m)
			m.stop()
		}
	}
	for _, m := range leaving { // a device must be free before it is opened again
		<-m.done
	}
	members := make([]*member, len(wanted))
	for i, c := range wanted {
		if same := slices.IndexFunc(kept, func(m *member) bool { return m.Same(c) }); same >= 0 {
			members[i] = kept[same]
		} else {
			members[i] = s.start(ctx, c)
		}
	}
	s.running.Store(&members)
	return len(wanted) - len(kept), len(leaving)
}

func (s *Service) start(ctx context.Context, c *camera.Camera) *member {
	ctx, stop := context.WithCancel(ctx)
	m := &member{
		Camera: c, stop: stop, done: make(chan struct{}),
		history: new(history.Log), events: newEventFinder(c, s.Publisher), labelSubject: feed.Labels.Subject(c.Status().Source),
	}
	if before := s.find(c.Status().Source); before != nil && before.Status().Name == c.Status().Name {
		m.history, m.events.recent = before.history, before.events.latest() // a change of settings keeps them
	}
	if c.Analysis().Motion.Model == saliency.ModelPaper {
		s.Log.Warn("this camera will have no events, since the paper's model measures no velocity", "name", c.Status().Name)
	}
	go func() {
		defer close(m.done)
		if result := c.Run(ctx, &cameraSink{Publisher: s.Publisher, history: m.history, events: m.events}, s.NATS); result.Status == feed.Failed {
			s.Log.Error("camera failed", "name", c.Status().Name, "error", result.Err)
		}
	}()
	return m
}

func (s *Service) statuses() []camera.Status {
	statuses := []camera.Status{}
	for _, m := range *s.running.Load() {
		statuses = append(statuses, m.Status())
	}
	return statuses
}

// find returns the camera with the given source or, failing that, name. It may be nil.
func (s *Service) find(name string) *member {
	var named *member
	for _, m := range *s.running.Load() {
		switch status := m.Status(); name {
		case status.Source:
			return m
		case status.Name:
			named = m
		}
	}
	return named
}
