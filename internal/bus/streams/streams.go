// Package streams lays out what Kinesix keeps on JetStream, and creates it.
package streams

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The streams of features.
const (
	Clips = "KINESIX_CLIPS"
	Live  = "KINESIX_LIVE"
)

// Live history rolls off at whichever of these it reaches first.
const (
	LiveAge   = 24 * time.Hour
	LiveBytes = 1 << 30
)

// liveShare keeps live history to one part in so many of a small store.
const liveShare = 4

// Subject matches the messages of a stream with this bank and source, either of
// which may be "*".
func Subject(stream, bank, source string) string {
	return "kinesix.features." + Kind(stream) + "." + bank + "." + source
}

// Kind is a stream's token in subjects.
func Kind(stream string) string {
	if stream == Live {
		return "live"
	}
	return "clip"
}

// Client is JetStream with the streams of features in place.
type Client struct {
	jetstream.JetStream
	replicas int
	streams  map[string]jetstream.Stream
}

// Open creates the streams of features, with so many replicas, if they are not
// there. It never changes a stream that is, so an operator's limits stand. With
// replicas 0, a cluster gets 3.
func Open(ctx context.Context, nc *nats.Conn, replicas int) (*Client, error) {
	js, err := jetstream.New(nc)
	if err != nil {
		return nil, err
	}
	// A server without JetStream of its own may still lead to one that has it.
	if enabled, _ := nc.ConnectedServerJetStream(); !enabled && nc.IsConnected() {
		if _, err := Retry(ctx, js.AccountInfo); err != nil {
			return nil, err
		}
	}
	if replicas == 0 && nc.ConnectedClusterName() != "" {
		replicas = 3
	}
	c := &Client{js, max(replicas, 1), map[string]jetstream.Stream{}}
	c.streams[Clips], err = c.Ensure(ctx, jetstream.StreamConfig{
		Name: Clips, Description: "Kinesix: features of clips, kept until removed",
		Subjects: []string{Subject(Clips, "*", "*")}, Discard: jetstream.DiscardNew,
	})
	if err != nil {
		return nil, err
	}
	c.streams[Live], err = c.EnsureLive(ctx)
	return c, err
}

// Ensure returns the stream, creating it if it is not there.
func (c *Client) Ensure(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	config.Replicas = c.replicas
	stream, err := Retry(ctx, func(ctx context.Context) (jetstream.Stream, error) {
		stream, err := c.Stream(ctx, config.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			return c.CreateStream(ctx, config)
		}
		return stream, err
	})
	if err != nil {
		return nil, fmt.Errorf("stream %s: %w", config.Name, err)
	}
	return stream, nil
}

// EnsureLive creates the stream for cameras if it is not there. A server does not
// tell clients its size, but refuses a stream that would not fit: so this finds
// a size that fits, and keeps a share of it.
func (c *Client) EnsureLive(ctx context.Context) (jetstream.Stream, error) {
	config := jetstream.StreamConfig{
		Name: Live, Description: "Kinesix: recent features of cameras",
		Subjects: []string{Subject(Live, "*", "*")}, MaxAge: LiveAge,
		// Resends come within seconds, and the server holds every id in memory.
		Duplicates: 30 * time.Second,
	}
	const smallest = 1 << 16
	for config.MaxBytes = liveShare * LiveBytes; ; config.MaxBytes /= 2 {
		// The description marks a stream whose size is not yet settled.
		trial := config
		trial.Description += " (being sized)"
		stream, err := c.Ensure(ctx, trial)
		if errors.Is(err, ErrFull) && config.MaxBytes > smallest {
			continue
		}
		if err != nil || stream.CachedInfo().Config.Description != trial.Description {
			return stream, err
		}
		settled := stream.CachedInfo().Config
		settled.Description, settled.MaxBytes = config.Description, settled.MaxBytes/liveShare
		return Retry(ctx, func(ctx context.Context) (jetstream.Stream, error) { return c.UpdateStream(ctx, settled) })
	}
}

// Bucket returns a key-value bucket, creating it if it is not there.
func (c *Client) Bucket(ctx context.Context, name, description string) (jetstream.KeyValue, error) {
	bucket, err := Retry(ctx, func(ctx context.Context) (jetstream.KeyValue, error) {
		bucket, err := c.KeyValue(ctx, name)
		if errors.Is(err, jetstream.ErrBucketNotFound) {
			return c.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: name, Description: description, Replicas: c.replicas})
		}
		return bucket, err
	})
	if err != nil {
		return nil, fmt.Errorf("bucket %s: %w", name, err)
	}
	return bucket, nil
}

// Latest reads a key from the bucket's leader; Get may be answered by a replica
// that lags. A key that is absent or deleted has no value.
func (c *Client) Latest(ctx context.Context, bucket jetstream.KeyValue, key string) (value []byte, revision uint64, err error) {
	js, err := c.Conn().JetStream() // Only the older API can insist on the leader.
	if err != nil {
		return nil, 0, err
	}
	msg, err := Retry(ctx, func(ctx context.Context) (*nats.RawStreamMsg, error) {
		msg, err := js.GetLastMsg("KV_"+bucket.Bucket(), "$KV."+bucket.Bucket()+"."+key, nats.Context(ctx))
		if errors.Is(err, nats.ErrMsgNotFound) {
			return new(nats.RawStreamMsg), nil
		}
		return msg, err
	})
	if err != nil {
		return nil, 0, err
	}
	return msg.Data, msg.Sequence, nil
}
