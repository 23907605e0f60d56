package service

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/pipeline"
)

// fleet is the running cameras. One goroutine changes it; any may look.
type fleet struct {
	sink pipeline.Sink
	nc   *nats.Conn
	log  *slog.Logger

	mu      sync.Mutex
	members []*member
}

type member struct {
	*camera.Camera
	stop context.CancelFunc
	done chan struct{}
}

// apply makes the fleet run the wanted cameras, and touches none that is the same.
func (f *fleet) apply(ctx context.Context, wanted []*camera.Camera) (started, stopped int) {
	var kept, leaving []*member
	for _, m := range f.list() {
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
			members[i] = f.start(ctx, c)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.members = members
	return len(wanted) - len(kept), len(leaving)
}

func (f *fleet) start(ctx context.Context, c *camera.Camera) *member {
	ctx, stop := context.WithCancel(ctx)
	m := &member{Camera: c, stop: stop, done: make(chan struct{})}
	go func() {
		defer close(m.done)
		if result := c.Run(ctx, f.sink, f.nc); result.Status == feed.Failed {
			f.log.Error("camera cannot publish", "name", c.Status().Name, "error", result.Err)
		}
	}()
	return m
}

func (f *fleet) list() []*member {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.members
}

func (f *fleet) statuses() []camera.Status {
	statuses := []camera.Status{}
	for _, m := range f.list() {
		statuses = append(statuses, m.Status())
	}
	return statuses
}

// find returns the camera with the given name or source, or nil.
func (f *fleet) find(name string) *camera.Camera {
	for _, m := range f.list() {
		if m.Status().Source == feed.SafeName(name) {
			return m.Camera
		}
	}
	return nil
}
