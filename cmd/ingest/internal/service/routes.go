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

// routes are open only if they show nothing of what a camera sees.
func (s *Service) routes() http.Handler {
	open := http.NewServeMux()
	open.Handle("GET /metrics", s.metrics())
	open.HandleFunc("GET /healthz", s.serveHealth)
	open.HandleFunc("GET /cameras", s.serveStatuses)
	open.HandleFunc("GET /cameras/{name}/healthz", s.about(s.serveStatus))

	private := http.NewServeMux()
	private.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, page, path.Join("page", r.URL.Path))
	})
	private.HandleFunc("GET /cameras/{name}/picture", s.about(picture))
	private.HandleFunc("GET /cameras/{name}/trace", s.about(trace))
	return s.Page.guard(open, private)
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
