package service

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
)

// brokerInterval is how often the broker's state is looked at.
const brokerInterval = 250 * time.Millisecond

// The values of Health.Status.
const (
	healthOK       = "ok"
	healthDegraded = "degraded" // a camera is not up, or a reload was refused
	healthFailing  = "failing"  // frames are not being stored
)

// Health is how the whole service is doing.
type Health struct {
	Status string `json:"status"`
	// Broker says whether it is connected, and StoreError why frames are not being stored.
	Broker     bool   `json:"broker"`
	StoreError string `json:"store_error,omitempty"`
	// ReloadError is why the last reload was refused.
	ReloadError string `json:"reload_error,omitempty"`
}

// troubles are the service's own, as Run last saw them.
type troubles struct {
	connected atomic.Pointer[time.Time] // when the broker last was
	reload    atomic.Pointer[error]
}

// health never touches the connection, whose lock is held for seconds while a broker is frozen.
func (s *Service) health() (Health, []camera.Status) {
	h := Health{Status: healthOK, Broker: s.brokerConnected()}
	if err := s.reload.Load(); err != nil {
		h.Status, h.ReloadError = healthDegraded, (*err).Error()
	}
	h.StoreError = s.storeError()
	cameras := s.statuses()
	for _, status := range cameras {
		if !status.State.Up() {
			h.Status = healthDegraded
		}
		if status.State == camera.NotStored && h.StoreError == "" {
			h.StoreError = status.Name + ": " + status.Error
		}
	}
	if h.StoreError != "" {
		h.Status = healthFailing
	}
	return h, cameras
}

func (s *Service) brokerConnected() bool {
	seen := s.connected.Load()
	return seen != nil && time.Since(*seen) < 8*brokerInterval
}

// storeError is what keeps every camera's frames from being stored, or "".
func (s *Service) storeError() string {
	if err := s.Publisher.Problem(""); err != nil {
		return err.Error()
	}
	if !s.brokerConnected() {
		return "the broker is not connected"
	}
	return ""
}

// watchConnection keeps health up to date without making it wait.
func (s *Service) watchConnection(ctx context.Context) {
	for ticks := time.Tick(brokerInterval); ctx.Err() == nil; <-ticks {
		if s.NATS.IsConnected() {
			s.connected.Store(new(time.Now()))
		} else {
			s.connected.Store(nil)
		}
	}
}

// logStoring logs the storeError, if that differs from what it returned last time.
func (s *Service) logStoring(before string) (now string) {
	switch now = s.storeError(); now {
	case before:
	case "":
		s.Log.Info("frames are being stored again")
	default:
		s.Log.Error("frames are not being stored", "error", now)
	}
	return now
}

// serveHealth fails only while frames are not being stored. A camera that is down is no
// reason to restart the service.
func (s *Service) serveHealth(w http.ResponseWriter, _ *http.Request) {
	health, cameras := s.health()
	report := struct {
		Health
		Cameras int `json:"cameras"`
		Up      int `json:"up"`
		// Problems has the state and its cause for each camera that is not up, by name.
		Problems map[string]string `json:"problems,omitempty"`
	}{Health: health, Cameras: len(cameras), Problems: map[string]string{}}
	for _, status := range cameras {
		if status.State.Up() {
			report.Up++
		} else {
			report.Problems[status.Name] = strings.TrimSuffix(string(status.State)+": "+status.Error, ": ")
		}
	}
	reply(w, health.Status != healthFailing, report)
}

func (s *Service) serveStatuses(w http.ResponseWriter, r *http.Request) {
	health, cameras := s.health()
	for i := range cameras {
		s.redact(&cameras[i], r)
	}
	reply(w, true, struct {
		Health
		Cameras []camera.Status `json:"cameras"`
	}{health, cameras})
}

func (s *Service) serveStatus(w http.ResponseWriter, r *http.Request, c *member) {
	status := c.Status()
	s.redact(&status, r)
	reply(w, status.State.Up(), status)
}

// redact keeps the address from other users. For many cameras it is all that a viewer needs.
func (s *Service) redact(status *camera.Status, r *http.Request) {
	if !s.Page.isOwner(r) {
		status.Address = ""
	}
}
