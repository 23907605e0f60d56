package embedded

import (
	"cmp"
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
	remeasure = 2 * time.Second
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
func (r *running) shareOut() error {
	size, free, err := r.room()
	if err != nil {
		return err
	}
	r.resize(streams.Fit, streams.Room{Store: size, Free: free, Evict: size == r.limit})
	// Clips that hold more than their share take nothing from the others.
	status, err := r.Jsz(nil)
	if err != nil {
		return err
	}
	return r.allow(max(size, int64(status.ReservedStore)))
}

// passOnRoom follows a disk that has gained room. Otherwise one that was full for a moment
// would leave the cameras a few seconds of history for good.
func (r *running) passOnRoom() error {
	size, free, err := r.room()
	if err = cmp.Or(err, r.allow(size)); err == nil && free > r.shared+r.shared/8 {
		r.keepReserve()
		r.resize(streams.Widen, streams.Room{Store: size, Free: free})
	}
	return err
}

// resize only logs a failure: on a full disk, sources can still be read and removed.
func (r *running) resize(change func(context.Context, *nats.Conn, streams.Room) error, room streams.Room) {
	r.shared = room.Free
	nc, err := nats.Connect("", nats.InProcessServer(r.Server), nats.Token(r.token))
	if err == nil {
		defer nc.Close()
		ctx, cancel := context.WithTimeout(context.Background(), streams.Timeout)
		defer cancel()
		err = change(ctx, nc, room)
	}
	if err != nil {
		log.Printf("broker: sharing out the store: %v", err)
	}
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
