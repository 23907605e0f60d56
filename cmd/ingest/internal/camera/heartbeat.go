package camera

import (
	"encoding/json"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/feed"
)

const (
	// StatusSubject is followed by a camera's source.
	StatusSubject = "kinesix.status."

	heartbeatInterval = 2 * time.Second
)

// StatusMessage is a Status as it goes out on NATS.
type StatusMessage struct {
	Schema int       `json:"schema"`
	Type   string    `json:"type"`
	Wall   time.Time `json:"wall"`
	Status
}

// announce publishes the camera's status on core NATS, at each change and every two
// seconds, until it has said that the camera has stopped. Without a connection it
// does nothing.
func (c *Camera) announce(nc *nats.Conn) {
	beat := time.NewTicker(heartbeatInterval)
	defer beat.Stop()
	for nc != nil {
		// While the broker is away, heartbeats would pile up and arrive stale. Asking may take seconds.
		connected := nc.IsConnected()
		status := c.Status()
		if data, err := json.Marshal(StatusMessage{feed.SchemaVersion, "status", time.Now(), status}); err == nil && connected {
			_ = nc.Publish(StatusSubject+status.Source, data) // the next beat tries again
		}
		if status.State == Stopped {
			return
		}
		select {
		case <-beat.C:
		case <-c.monitor.changed:
		}
	}
}
