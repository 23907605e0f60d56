package service

import (
	"context"
	"embed"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/feed"
)

//go:embed page
var page embed.FS

type routes struct {
	cameras *fleet
	nc      *nats.Conn
}

func newRoutes(cameras *fleet, nc *nats.Conn, publisher *feed.Publisher) http.Handler {
	r, mux := routes{cameras, nc}, http.NewServeMux()
	mux.HandleFunc("GET /{$}", asset("index.html"))
	mux.HandleFunc("GET /live.js", asset("live.js"))
	mux.HandleFunc("GET /live.css", asset("live.css"))
	mux.HandleFunc("GET /icon.svg", asset("icon.svg"))
	mux.Handle("GET /metrics", metricsHandler(cameras, nc, publisher))
	mux.HandleFunc("GET /healthz", r.health)
	mux.HandleFunc("GET /cameras", r.list)
	mux.HandleFunc("GET /cameras/{name}/healthz", r.about(cameraHealth))
	mux.HandleFunc("GET /cameras/{name}/picture", r.about(picture))
	mux.HandleFunc("GET /cameras/{name}/trace", r.about(trace))
	return mux
}

func asset(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, page, "page/"+name) }
}

// health fails only without the broker. A camera that is down is no reason to
// restart the service.
func (r routes) health(w http.ResponseWriter, _ *http.Request) {
	report := struct {
		Status  string `json:"status"`
		Broker  bool   `json:"broker"`
		Cameras int    `json:"cameras"`
		Up      int    `json:"up"`
	}{Status: "ok", Broker: r.nc.IsConnected()}
	for _, status := range r.cameras.statuses() {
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

func (r routes) list(w http.ResponseWriter, _ *http.Request) {
	reply(w, true, map[string]any{"broker": r.nc.IsConnected(), "cameras": r.cameras.statuses()})
}

func (r routes) about(handle func(http.ResponseWriter, *http.Request, *camera.Camera)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if c := r.cameras.find(request.PathValue("name")); c != nil {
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
