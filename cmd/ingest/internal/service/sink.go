package service

import (
	"context"
	"errors"

	"github.com/kinesix/kinesix/cmd/ingest/internal/history"
	"github.com/kinesix/kinesix/feed"
)

// cameraSink takes one camera's messages. Through the Publisher, it is a camera.Store.
type cameraSink struct {
	*feed.Publisher
	history *history.Log
	events  *eventFinder
}

func (s *cameraSink) Write(ctx context.Context, m *feed.Message) error {
	s.history.Add(m)
	// Events go first, since writing an end message waits for the broker.
	return errors.Join(s.events.add(ctx, m), s.Publisher.Write(ctx, m))
}
