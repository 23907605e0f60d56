package service

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// routes are open only if they show nothing of what a camera sees.
func (s *Service) routes() http.Handler {
	open := http.NewServeMux()
	open.Handle("GET /metrics", s.metrics())
	open.HandleFunc("GET /healthz", s.serveHealth)
	open.HandleFunc("GET /cameras", s.serveStatuses)
	open.HandleFunc("GET /cameras/{name}/healthz", s.about(s.serveStatus))

	private := http.NewServeMux()
	s.routePage(private)
	private.HandleFunc("GET /cameras/{name}/picture", s.about(picture))
	return s.Page.guard(open, private)
}

func (s *Service) about(handle func(http.ResponseWriter, *http.Request, *member)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if c := s.find(request.PathValue("name")); c != nil {
			handle(w, request, c)
		} else {
			http.NotFound(w, request)
		}
	}
}

func picture(w http.ResponseWriter, r *http.Request, c *member) {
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

func reply(w http.ResponseWriter, healthy bool, body any) {
	w.Header().Set("Content-Type", "application/json")
	if !healthy {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.NewEncoder(w).Encode(body) // the client may have left
}
