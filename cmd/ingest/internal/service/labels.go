package service

import (
	"encoding/json"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/cmd/ingest/internal/history"
)

// followLabels gives each camera's history what classifiers say of it, until the connection
// closes. Only the latest label is shown, so a plain subscription is enough.
func (s *Service) followLabels() error {
	_, err := s.NATS.Subscribe("kinesix.labels.*", func(message *nats.Msg) {
		for _, m := range *s.running.Load() {
			var label history.Label
			if message.Subject == m.labelSubject && json.Unmarshal(message.Data, &label) == nil {
				m.history.SetLabel(label)
			}
		}
	})
	return err
}
