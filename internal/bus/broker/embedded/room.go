package embedded

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

const (
	// limitVariable caps the store, which otherwise may take 75% of the free disk.
	limitVariable = "KINESIX_STORE_LIMIT"
	// unlimited is the server's own limit. A server whose streams have reserved more
	// than that will not even let them shrink, so the account has the real limit.
	unlimited = 1 << 60
	// remeasure is how often the broker looks whether the disk has more room.
	remeasure = 10 * time.Second
)

// storeLimit returns what the user has set, or 0.
func storeLimit() (int64, error) {
	text := strings.TrimSpace(os.Getenv(limitVariable))
	if text == "" {
		return 0, nil
	}
	const least = 1_000_000
	limit, err := humanize.ParseBytes(text)
	if err != nil || limit < least {
		return 0, fmt.Errorf("%s=%s is not a size such as 20GB, of at least 1MB", limitVariable, text)
	}
	return int64(min(limit, unlimited/2)), nil
}

// room is how large the store may be, and how much of the disk is free.
func (r *running) room() (size, free int64, err error) {
	free, err = freeBytes(string(r.home))
	all := free + int64(r.GlobalAccount().JetStreamUsage().Store)
	if r.limit > 0 {
		return min(r.limit, all), free, err
	}
	return all / 4 * 3, free, err
}

// shareOut fits the streams to the room that there is now, which may be less than before.
func (r *running) shareOut(token string) error {
	nc, err := nats.Connect("", nats.InProcessServer(r.Server), nats.Token(token))
	if err != nil {
		return err
	}
	defer nc.Close()
	size, free, err := r.room()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), streams.Timeout)
	defer cancel()
	if err := streams.Fit(ctx, nc, streams.Room{Store: size, Free: free, Evict: size == r.limit}); err != nil {
		log.Printf("broker: sharing out the store: %v", err) // On a full disk, sources can still be read and removed.
	}
	// Clips that hold more than their share take nothing from the others.
	status, err := r.Jsz(nil)
	if err != nil {
		return err
	}
	return r.allow(max(size, int64(status.ReservedStore)))
}

// allow sets the store's limit, unless it is that high already.
func (r *running) allow(size int64) error {
	r.measured = time.Now()
	if size <= r.allowed {
		return nil
	}
	r.allowed = size
	return r.GlobalAccount().UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{"": {
		MaxStore: size, MaxMemory: -1, MaxStreams: -1, MaxConsumers: -1, MaxAckPending: -1, MemoryMaxStreamBytes: -1, StoreMaxStreamBytes: -1,
	}})
}
