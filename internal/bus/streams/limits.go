package streams

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
)

// Every stream has a max_bytes, which the server reserves, so that none can take
// another's room. Those that must not evict are given more as they fill, while the
// server has any left. A description ends with the limit that Kinesix set, so a
// limit that differs is the operator's, and is never changed.
const (
	beingSized = " (being sized)"
	sizedNote  = " (sized to %d bytes)"

	smallest = 1 << 16
	// firstLiveBytes was the most that version 0.1.0 gave to Live. It gave a power
	// of two, gave the others no limit, and left no note.
	firstLiveBytes = 1 << 30
)

func (d definition) evicts() bool { return d.Discard == jetstream.DiscardOld }

func (d definition) share(store int64) int64 { return max(smallest, min(store/d.parts, d.most)) }

// unsized reports whether the stream is new, or as version 0.1.0 made it.
func (d definition) unsized(config jetstream.StreamConfig) bool {
	first := int64(-1)
	if d.Name == Live {
		first = firstLiveBytes
	}
	return config.Description == d.Description+beingSized ||
		config.Description == d.Description && config.MaxBytes == first && config.Discard == d.Discard
}

// sized reports whether the stream has the limit that Kinesix gave it.
func (d definition) sized(config jetstream.StreamConfig) bool {
	return config.Description == d.Description+fmt.Sprintf(sizedNote, config.MaxBytes)
}

func (c *Client) setLimit(ctx context.Context, d definition, config jetstream.StreamConfig, bytes int64) error {
	config.MaxBytes, config.Description = bytes, d.Description+fmt.Sprintf(sizedNote, bytes)
	_, err := c.UpdateStream(ctx, config)
	return err
}

// raise sets a stream's limit to a base and as much of extra as the server allows,
// found by halving. It returns how much that was.
func (c *Client) raise(ctx context.Context, d definition, base func(*jetstream.StreamInfo) int64, extra int64) (int64, error) {
	for ; ; extra /= 2 {
		err := c.Do(ctx, func(ctx context.Context) error {
			stream, err := c.Stream(ctx, d.Name)
			if err != nil {
				return err
			}
			return c.setLimit(ctx, d, stream.CachedInfo().Config, base(stream.CachedInfo())+extra)
		})
		if err == nil {
			return extra, nil
		}
		if !errors.Is(err, ErrFull) || extra/2 < smallest {
			return 0, err
		}
	}
}

func held(info *jetstream.StreamInfo) int64  { return int64(info.State.Bytes) }
func limit(info *jetstream.StreamInfo) int64 { return info.Config.MaxBytes }

// provide creates the streams that are not there, and gives a share to those that
// have none. It returns what went wrong with each.
func (c *Client) provide(ctx context.Context) map[string]error {
	failures := map[string]error{}
	unlock, err := c.lockLimits(ctx)
	if err == nil { // Without the lock, at worst two clients that start at once get small shares.
		defer unlock()
	}
	store := int64(4 * firstLiveBytes)
	for _, d := range definitions {
		if errors.Is(err, ErrUnavailable) {
			failures[d.Name] = err
			continue
		}
		var stream jetstream.Stream
		switch stream, err = c.findOrCreate(ctx, d); {
		case err != nil:
		case d.Name == Live:
			store, err = c.sizeLive(ctx, d, stream.CachedInfo(), store)
		case d.unsized(stream.CachedInfo().Config):
			_, err = c.raise(ctx, d, held, d.share(store))
		}
		failures[d.Name] = err
	}
	return failures
}

// sizeLive returns the size of the store, or a guess. A server does not tell its
// clients that, but refuses a limit that would not fit.
func (c *Client) sizeLive(ctx context.Context, d definition, info *jetstream.StreamInfo, guess int64) (store int64, err error) {
	if !d.unsized(info.Config) {
		if limit(info) > 0 {
			return min(limit(info), d.most) * d.parts, nil
		}
		return guess, nil
	}
	trial := info.Config
	trial.Description = d.Description + beingSized
	for trial.MaxBytes = d.most * d.parts; ; trial.MaxBytes /= 2 {
		err := c.Do(ctx, func(ctx context.Context) error {
			_, err := c.UpdateStream(ctx, trial)
			return err
		})
		if err == nil {
			break
		}
		if !errors.Is(err, ErrFull) || trial.MaxBytes/2 < max(smallest, held(info)) {
			return guess, err
		}
	}
	store = trial.MaxBytes
	// Clips without a limit have reserved nothing, but what they hold is taken.
	if clips, err := c.find(ctx, Clips); err == nil && limit(clips.CachedInfo()) < 0 {
		store = max(store-held(clips.CachedInfo()), limit(info)*d.parts)
	}
	return store, c.Do(ctx, func(ctx context.Context) error {
		return c.setLimit(ctx, d, trial, max(d.share(store), held(info), limit(info)))
	})
}
