package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/bus/broker"
)

// selection is the flags that choose messages from the feed.
type selection struct {
	New     bool         `xor:"start" help:"Skip what is already stored."`
	Since   moment       `xor:"start" placeholder:"TIME" help:"Begin with what was stored then: 10m (ago), 2026-05-01, \"2026-05-01 14:30\" or RFC 3339."`
	Follow  bool         `negatable:"" default:"true" help:"Wait for new messages. With --no-follow, stop after what is stored."`
	Sources []string     `name:"source" placeholder:"NAME" help:"Only these sources."`
	OnlyRun string       `name:"run" placeholder:"ID" help:"Only this run."`
	Shard   feed.Shard   `placeholder:"I/N" help:"Only share I of N of the sources, from 0/N."`
	NATS    broker.Flags `embed:""`
}

// connect tells the user when silence means that the broker is away.
func (s *selection) connect(ctx context.Context) (*nats.Conn, error) {
	return s.NATS.Connect(ctx, nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { fmt.Fprintln(os.Stderr, "reduce: lost the broker; trying again") }),
		nats.ReconnectHandler(func(*nats.Conn) { fmt.Fprintln(os.Stderr, "reduce: the broker is back") }))
}

func (s *selection) subscription() feed.Subscription {
	return feed.Subscription{
		Replay: !s.New, Since: s.Since.time, StopAtEnd: !s.Follow,
		Sources: s.Sources, Run: s.OnlyRun, Shard: s.Shard, Replicas: s.NATS.Replicas,
	}
}

// moment is a time, or a duration before now.
type moment struct{ time time.Time }

func (m *moment) UnmarshalText(text []byte) error {
	if ago, err := time.ParseDuration(string(text)); err == nil {
		m.time = time.Now().Add(-ago.Abs())
		return nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, string(text), time.Local); err == nil {
			m.time = t
			return nil
		}
	}
	return errors.New(`expected a duration such as 10m, or a time such as "2026-05-01 14:30"`)
}

// selectionError marks a durable name that is used with other flags as the caller's mistake.
func selectionError(err error) error {
	if errors.Is(err, feed.ErrOtherSelection) {
		return cli.Usage(err)
	}
	return err
}
