package streams

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Bucket is a key-value bucket, read from its leader and written by revision.
type Bucket struct {
	jetstream.KeyValue
	client *Client
	stream string
}

// Bucket returns Jobs or Subscribers.
func (c *Client) Bucket(ctx context.Context, stream string) (*Bucket, error) {
	if _, err := c.Ensure(ctx, stream); err != nil {
		return nil, err
	}
	return c.bucket(ctx, stream)
}

func (c *Client) bucket(ctx context.Context, stream string) (*Bucket, error) {
	kv, err := Retry(ctx, c, func(ctx context.Context) (jetstream.KeyValue, error) {
		return c.KeyValue(ctx, strings.TrimPrefix(stream, bucketPrefix))
	})
	return &Bucket{kv, c, stream}, err
}

// Subject is where the bucket's stream holds a key.
func (b *Bucket) Subject(key string) string { return "$KV." + b.Bucket() + "." + key }

// Latest reads a key from the bucket's leader; Get may be answered by a replica
// that lags. A key that is absent or deleted has no value.
func (b *Bucket) Latest(ctx context.Context, key string) (value []byte, revision uint64, err error) {
	msg, err := b.client.last(ctx, b.stream, b.Subject(key))
	return msg.Data, msg.Sequence, err
}

// KeysLike lists the keys that match a pattern such as "name.*".
func (b *Bucket) KeysLike(ctx context.Context, pattern string) (keys []string, err error) {
	info, err := Retry(ctx, b.client, func(ctx context.Context) (*jetstream.StreamInfo, error) {
		stream, err := b.client.Stream(ctx, b.stream)
		if err != nil {
			return nil, err
		}
		return stream.Info(ctx, jetstream.WithSubjectFilter(b.Subject(pattern)))
	})
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		keys = append(keys, strings.TrimPrefix(subject, b.Subject("")))
	}
	return keys, nil
}

// Replace is Update, retried, and with more room if the bucket needs it.
func (b *Bucket) Replace(ctx context.Context, key string, value []byte, revision uint64) (next uint64, err error) {
	err = b.client.Store(ctx, b.stream, len(value), func(ctx context.Context) (err error) {
		next, err = b.Update(ctx, key, value, revision)
		return err
	})
	return next, err
}

// lockKey cannot be the key of a checkpoint.
const lockKey = "resizing"

// lockLimits keeps other clients from changing the streams' limits. JetStream
// cannot make that depend on the limit before, and one that was worked out too
// early would evict messages.
func (c *Client) lockLimits(ctx context.Context) (unlock func(), err error) {
	if _, err := c.findOrCreate(ctx, definitionOf(Subscribers)); err != nil {
		return nil, err
	}
	b, err := c.bucket(ctx, Subscribers)
	if err != nil {
		return nil, err
	}
	const lease = 3 * Timeout // after which the holder is taken for dead
	// A write is not cancelled, or the lock could be left with nobody to give it back.
	set := func(ctx context.Context, value string, revision uint64) (uint64, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), Timeout)
		defer cancel()
		return b.Update(ctx, lockKey, []byte(value), revision)
	}
	var seen, mine uint64
	var since time.Time
	err = c.Do(ctx, func(ctx context.Context) error {
		holder, revision, err := b.Latest(ctx, lockKey)
		if err != nil {
			return err
		}
		if revision != seen {
			seen, since = revision, time.Now()
		}
		if string(holder) != "1" || time.Since(since) > lease {
			if mine, err = set(ctx, "1", revision); !errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
				return err
			}
		}
		return errors.New("another client is changing the streams' limits")
	})
	return func() { _, _ = set(ctx, "0", mine) }, err // Failing that, the lease runs out.
}
