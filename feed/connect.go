package feed

import (
	"context"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/internal/bus/broker"
)

// Connect reaches the broker as the Kinesix commands do. An empty url means
// NATS_URL or, without that, the embedded broker, which is started through reduce
// if it is not running. NATS_CREDS, NATS_NKEY, NATS_TOKEN, NATS_USER,
// NATS_PASSWORD, NATS_CA, NATS_CERT and NATS_KEY apply. The connection notices a
// dead link within seconds and reconnects for ever; options override all this.
func Connect(ctx context.Context, url string, options ...nats.Option) (*nats.Conn, error) {
	return broker.Flags{URL: url}.Connect(ctx, options...)
}
