package camera

import (
	"context"
	"sync"
	"time"

	"github.com/kinesix/kinesix/internal/bus/wake"
)

// pictureLife is how long one picture serves everybody who asks.
const pictureLife = 60 * time.Millisecond

// pictures are drawn only on request, so a camera that nobody watches pays nothing.
type pictures struct {
	wanted wake.Signal

	sync.Mutex
	latest  []byte
	drawn   time.Time
	arrived chan struct{} // closed by the next picture
}

// Picture returns a JPEG of a current frame, with its saliency and its samples'
// arrows. It waits for one until ctx ends.
func (c *Camera) Picture(ctx context.Context) ([]byte, error) {
	p := &c.pictures
	if arrived := p.request(); arrived != nil {
		select {
		case <-arrived:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	p.Lock()
	defer p.Unlock()
	return p.latest, nil
}

// request returns nil if the latest picture will do.
func (p *pictures) request() <-chan struct{} {
	p.Lock()
	defer p.Unlock()
	if time.Since(p.drawn) < pictureLife {
		return nil
	}
	p.wanted.Notify()
	if p.arrived == nil {
		p.arrived = make(chan struct{})
	}
	return p.arrived
}

func (p *pictures) put(jpeg []byte) {
	p.Lock()
	defer p.Unlock()
	p.latest, p.drawn = jpeg, time.Now()
	if p.arrived != nil {
		close(p.arrived)
		p.arrived = nil
	}
}
