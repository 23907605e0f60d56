package service

import (
	"context"

	"github.com/kinesix/kinesix/cmd/ingest/internal/history"
	"github.com/kinesix/kinesix/feed"
)

// cameraSink takes one camera's messages. Through the Publisher, it is a camera.Store.
type cameraSink struct {
	*feed.Publisher
	history *history.Log
}

func (s *cameraSink) Write(ctx context.Context, m *feed.Message) error {
	s.history.Add(m)
	return s.Publisher.Write(ctx, m)
}
