package service

import (
	"context"
	"sync"
	"time"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
)

const (
	// currentFor is more than any camera's time between frames.
	currentFor = 10 * time.Second
	// shortWait is how long a viewer waits if there is no current picture.
	shortWait = 150 * time.Millisecond
)

// viewfinder gives the page a camera's pictures without making it wait for a frame. A
// browser has six connections to a host, which slow or hung cameras would soon hold.
type viewfinder struct {
	mu    sync.Mutex
	jpeg  []byte
	drawn time.Time
	// next is set while a picture is being asked for. It closes when that comes, or after shortWait.
	next <-chan struct{}
}

// latest asks for another picture, and returns the last one, which may not be current.
func (v *viewfinder) latest(c *camera.Camera) (jpeg []byte, drawn time.Time) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.next == nil {
		soon, came := context.WithTimeout(context.Background(), shortWait)
		v.next = soon.Done()
		go func() { defer came(); v.draw(c) }()
	}
	if next := v.next; time.Since(v.drawn) > currentFor {
		v.mu.Unlock()
		<-next
		v.mu.Lock()
	}
	return v.jpeg, v.drawn
}

func (v *viewfinder) draw(c *camera.Camera) {
	ctx, cancel := context.WithTimeout(context.Background(), currentFor)
	defer cancel()
	jpeg, err := c.Picture(ctx)
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.next = nil; err == nil {
		v.jpeg, v.drawn = jpeg, time.Now()
	}
}
