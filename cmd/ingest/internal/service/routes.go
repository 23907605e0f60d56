package service

import (
	"context"
	"embed"
	"encoding/json"
	"net/http"
	"path"
	"strconv"
	"time"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
)

//go:embed page
var page embed.FS

func (s *Service) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, page, path.Join("page", r.URL.Path))
	})
	mux.Handle("GET /metrics", s.metrics())
	mux.HandleFunc("GET /healthz", s.health)
	mux.HandleFunc("GET /cameras", s.list)
	mux.HandleFunc("GET /cameras/{name}/healthz", s.about(cameraHealth))
	mux.HandleFunc("GET /cameras/{name}/picture", s.about(picture))
	mux.HandleFunc("GET /cameras/{name}/trace", s.about(trace))
	return mux
}

// health fails only without the broker. A camera that is down is no reason to
// restart the service.
func (s *Service) health(w http.ResponseWriter, _ *http.Request) {
	report := struct {
		Status  string `json:"status"`
		Broker  bool   `json:"broker"`
		Cameras int    `json:"cameras"`
		Up      int    `json:"up"`
	}{Status: "ok", Broker: s.NATS.IsConnected()}
	for _, status := range s.statuses() {
		if report.Cameras++; status.State.Up() {
			report.Up++
		}
	}
	if !report.Broker {
		report.Status = "failing"
	} else if report.Up < report.Cameras {
		report.Status = "degraded"
	}
	reply(w, report.Broker, report)
}

func (s *Service) list(w http.ResponseWriter, _ *http.Request) {
	reply(w, true, map[string]any{"broker": s.NATS.IsConnected(), "cameras": s.statuses()})
}

func (s *Service) about(handle func(http.ResponseWriter, *http.Request, *camera.Camera)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if c := s.find(request.PathValue("name")); c != nil {
			handle(w, request, c)
		} else {
			http.NotFound(w, request)
		}
	}
}

func cameraHealth(w http.ResponseWriter, _ *http.Request, c *camera.Camera) {
	status := c.Status()
	reply(w, status.State.Up(), status)
}

func picture(w http.ResponseWriter, r *http.Request, c *camera.Camera) {
	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	jpeg, err := c.Picture(ctx)
	if err != nil {
		http.Error(w, "the camera gave no frame", http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "image/jpeg")
	_, _ = w.Write(jpeg) // the viewer may have left
}

func trace(w http.ResponseWriter, r *http.Request, c *camera.Camera) {
	after, _ := strconv.ParseFloat(r.FormValue("after"), 64) // anything else means from the start
	reply(w, true, c.Trace(after))
}

func reply(w http.ResponseWriter, healthy bool, body any) {
	w.Header().Set("Content-Type", "application/json")
	if !healthy {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.NewEncoder(w).Encode(body) // the client may have left
}
