package streams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/mod/semver"
)

// Client is JetStream with the streams of features in place.
type Client struct {
	jetstream.JetStream
	replicas int                         // as asked for
	streams  map[string]jetstream.Stream // Clips and Live, as Open found them
	refused  atomic.Int64                // when the server last had no room to give, in Unix nanoseconds
}

// Open creates the streams, with so many replicas, if those of features are not
// there. With replicas 0, a cluster gets 3.
func Open(ctx context.Context, nc *nats.Conn, replicas int) (*Client, error) {
	js, err := jetstream.New(nc)
	if err != nil {
		return nil, err
	}
	c := &Client{JetStream: js, replicas: replicas, streams: map[string]jetstream.Stream{}}
	// A server without JetStream of its own may still lead to one that has it.
	if enabled, _ := nc.ConnectedServerJetStream(); !enabled && nc.IsConnected() {
		if _, err := Retry(ctx, c, js.AccountInfo); err != nil {
			return nil, err
		}
	}
	for _, name := range []string{Live, Clips} {
		if c.streams[name], err = c.Ensure(ctx, name); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Info returns Clips or Live as it was when the Client was opened.
func (c *Client) Info(name string) *jetstream.StreamInfo { return c.streams[name].CachedInfo() }

// Ensure returns one of our streams. If it is not there, or has no share of the
// store yet, that is put right for all of them.
func (c *Client) Ensure(ctx context.Context, name string) (jetstream.Stream, error) {
	stream, err := c.find(ctx, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) || err == nil && definitionOf(name).unsized(stream.CachedInfo().Config) {
		// A user who may not change the streams can still use them.
		failures := c.provide(ctx)
		if stream, err = c.find(ctx, name); err != nil {
			err = cmp.Or(failures[name], err)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("stream %s: %w", name, err)
	}
	return stream, nil
}

func (c *Client) find(ctx context.Context, name string) (jetstream.Stream, error) {
	return Retry(ctx, c, func(ctx context.Context) (jetstream.Stream, error) { return c.Stream(ctx, name) })
}

// findOrCreate gives a new stream no limit unless the account insists. A server
// that could not restore a stream at its start gives its messages to the next of
// that name, and a limit would evict them.
func (c *Client) findOrCreate(ctx context.Context, d definition) (jetstream.Stream, error) {
	config := d.StreamConfig
	config.Description, config.Replicas = d.Description+beingSized, c.replicas
	if c.replicas == 0 && c.Conn().ConnectedClusterName() != "" {
		config.Replicas = 3
	}
	return Retry(ctx, c, func(ctx context.Context) (jetstream.Stream, error) {
		for {
			stream, err := c.Stream(ctx, d.Name)
			if !errors.Is(err, jetstream.ErrStreamNotFound) {
				return stream, err
			}
			switch err := c.create(ctx, config); {
			case code(err) == codeMaxBytesRequired && config.MaxBytes == 0:
				config.MaxBytes = smallest
			case code(err) == codeNotClustered && config.Replicas != c.replicas: // A lone leaf node has a cluster name.
				config.Replicas = c.replicas
			case err != nil:
				return nil, err
			}
		}
	})
}

func (c *Client) create(ctx context.Context, config jetstream.StreamConfig) (err error) {
	if bucket, ok := strings.CutPrefix(config.Name, bucketPrefix); ok {
		_, err = c.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: bucket, Description: config.Description, Replicas: config.Replicas, MaxBytes: config.MaxBytes})
	} else {
		_, err = c.CreateStream(ctx, config)
	}
	return err
}

// oldestCluster is the first version whose clusters kept every acknowledged
// message in the trials that docs/scaling.md describes. Before it, a replica that is
// catching up holds messages to the limit that their stream had when it left.
var oldestCluster = "v2.14.0"

// ErrOldCluster is wrapped by CheckCluster's error.
var ErrOldCluster = errors.New("this cluster can lose acknowledged messages when a leader fails")

// CheckCluster returns an error if an acknowledgement cannot be trusted.
func (c *Client) CheckCluster() error {
	version := c.Conn().ConnectedServerVersion()
	for _, stream := range c.streams {
		info := stream.CachedInfo()
		if info.Config.Replicas > 1 && info.Cluster != nil && info.Cluster.Name == c.Conn().ConnectedClusterName() && semver.Compare("v"+version, oldestCluster) < 0 {
			return fmt.Errorf("%w: it runs nats-server %s; upgrade it to %s or later, or use a single server", ErrOldCluster, version, oldestCluster[1:])
		}
	}
	return nil
}
