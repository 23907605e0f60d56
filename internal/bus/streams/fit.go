package streams

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Room is what a broker has for its streams.
type Room struct {
	// Store is the size to share out, and Free the part of the disk that is unused.
	Store, Free int64
	// Evict lets streams of recent history give up messages to fit.
	Evict bool
}

// shareOf promises a stream only what the disk has.
func (r Room) shareOf(d definition, info *jetstream.StreamInfo) int64 {
	return min(d.share(r.Store), held(info)+d.share(r.Free))
}

// Fit is for a broker that no client has reached yet, and whose own limit is not
// in the way. It shares the store out afresh, creating what is not there.
func Fit(ctx context.Context, nc *nats.Conn, room Room) error {
	js, err := jetstream.New(nc)
	if err != nil {
		return err
	}
	c := &Client{JetStream: js}
	for _, d := range definitions {
		stream, err := c.findOrCreate(ctx, d)
		if err != nil {
			return fmt.Errorf("stream %s: %w", d.Name, err)
		}
		info := stream.CachedInfo()
		want := room.shareOf(d, info)
		if !room.Evict || !d.evicts() {
			want = max(want, held(info))
		}
		now := limit(info)
		firstAndTooLarge := d.Name == Live && info.Config.Description == d.Description && now > want && firstLiveBytes%now == 0
		slack := want / 8 // The free disk changes a little all the time.
		if room.Evict {
			slack = 0
		}
		if d.unsized(info.Config) || firstAndTooLarge && room.Evict || d.sized(info.Config) && (now > want+slack || now < want-slack) {
			if err := c.setLimit(ctx, d, info.Config, want); err != nil {
				return fmt.Errorf("stream %s: %w", d.Name, err)
			}
		}
	}
	return nil
}

// Widen gives the streams of recent history their shares of a disk that has gained room
// since Fit. The others ask for more as they need it. Clients may be at work meanwhile.
func Widen(ctx context.Context, nc *nats.Conn, room Room) error {
	js, err := jetstream.New(nc)
	if err != nil {
		return err
	}
	c := &Client{JetStream: js}
	for _, d := range definitions {
		stream, err := c.find(ctx, d.Name)
		if err != nil {
			return fmt.Errorf("stream %s: %w", d.Name, err)
		}
		info := stream.CachedInfo()
		if extra := room.shareOf(d, info) - limit(info); extra > 0 && d.evicts() && d.sized(info.Config) {
			if _, err := c.raise(ctx, d, limit, extra); err != nil {
				return fmt.Errorf("stream %s: %w", d.Name, err)
			}
		}
	}
	return nil
}
