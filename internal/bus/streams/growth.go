package streams

import (
	"context"
	"errors"
	"time"
)

const (
	// messageRoom is more than a message takes in the store besides its data.
	messageRoom = 2048
	// askAgain is how long a server that had no room to give is left in peace, unless a stream is full.
	askAgain = 5 * time.Second
)

// KeepRoom gives a stream more room if a message of so many bytes would leave it
// three quarters full. It returns how many bytes the stream can take, or false if
// its limit is not ours to raise. It is best done early, since the replicas of a
// cluster learn of a new limit at different times.
func (c *Client) KeepRoom(ctx context.Context, name string, bytes int) (free int64, ours bool) {
	return c.grow(ctx, name, bytes, time.Since(time.Unix(0, c.refused.Load())) > askAgain)
}

func (c *Client) grow(ctx context.Context, name string, bytes int, ask bool) (free int64, ours bool) {
	d := definitionOf(name)
	lacking := func() int64 {
		stream, err := c.find(ctx, name)
		if ours = err == nil && !d.evicts() && d.sized(stream.CachedInfo().Config); !ours {
			return 0
		}
		size := limit(stream.CachedInfo())
		if free = size - held(stream.CachedInfo()) - messageRoom; free-int64(bytes) > size/4 {
			return 0
		}
		return max(size/2+int64(bytes), smallest)
	}
	if lacking() == 0 || !ask {
		return free, ours
	}
	if unlock, err := c.lockLimits(ctx); err == nil {
		defer unlock()
	} else if name != Subscribers { // The lock itself may have found no room.
		return free, ours
	}
	if extra := lacking(); extra > 0 { // Another client may have been quicker.
		added, err := c.raise(ctx, d, limit, extra)
		if free += added; errors.Is(err, ErrFull) { // The stream will fill, and say so.
			c.refused.Store(time.Now().UnixNano())
		}
	}
	return free, ours
}

// MadeRoom follows an error from storing so many bytes in a stream, and reports
// whether the stream was full and now has room for them.
func (c *Client) MadeRoom(ctx context.Context, name string, bytes int, cause error) bool {
	if !says(cause, "maximum bytes exceeded") {
		return false
	}
	free, ours := c.grow(ctx, name, bytes, true)
	return ours && free >= int64(bytes)
}

// Store is Do for a request that stores so many bytes in a stream.
func (c *Client) Store(ctx context.Context, stream string, bytes int, request func(context.Context) error) error {
	if c.Info(Clips).Config.Replicas > 1 {
		c.KeepRoom(ctx, stream, bytes)
	}
	for {
		if err := c.Do(ctx, request); !c.MadeRoom(ctx, stream, bytes, err) {
			return err
		}
	}
}
