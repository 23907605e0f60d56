package main

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/broker"
)

// publisher is a feed.Publisher with a connection of its own.
type publisher struct {
	*feed.Publisher
	nc *nats.Conn
}

func newPublisher(ctx context.Context, flags broker.Flags) (*publisher, error) {
	nc, err := flags.Connect(ctx)
	if err != nil {
		return nil, err
	}
	p, err := feed.NewPublisher(ctx, nc, feed.PublisherOptions{Replicas: flags.Replicas})
	if err != nil {
		nc.Close()
		return nil, err
	}
	return &publisher{p, nc}, nil
}

func (p *publisher) Close() error {
	defer p.nc.Close()
	return p.Publisher.Close()
}

// dropped returns an error if any message of a camera never reached the store.
func (p *publisher) dropped() error {
	if n := p.Stats().Dropped; n > 0 {
		return fmt.Errorf("%d messages were not stored, because the broker refused them or was away too long", n)
	}
	return nil
}
