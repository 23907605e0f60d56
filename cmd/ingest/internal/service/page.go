package service

import (
	"bytes"
	"embed"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"time"

	"github.com/kinesix/kinesix/cmd/ingest/internal/history"
	"github.com/kinesix/kinesix/events"
)

//go:embed page
var pageFiles embed.FS

// routePage adds the live page, and under /live what its script asks for. None of these
// waits for a camera.
func (s *Service) routePage(mux *http.ServeMux) {
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, pageFiles, path.Join("page", r.URL.Path))
	})
	mux.HandleFunc("GET /live", s.serveStatuses) // unlike /cameras, it tells the page when it is locked out
	mux.HandleFunc("GET /live/{name}/picture", s.about(serveLatestPicture))
	mux.HandleFunc("GET /live/{name}/shapes", s.about(serveShapes))
	mux.HandleFunc("GET /live/{name}/history", s.about(serveHistory))
	mux.HandleFunc("GET /live/{name}/features", s.about(func(w http.ResponseWriter, _ *http.Request, m *member) {
		reply(w, true, m.history.Features())
	}))
}

func serveLatestPicture(w http.ResponseWriter, r *http.Request, m *member) {
	jpeg, drawn := m.viewfinder.latest(m.Camera)
	if time.Since(drawn) > currentFor {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	w.Header().Set("ETag", fmt.Sprintf(`"%d"`, drawn.UnixNano()))
	http.ServeContent(w, r, "picture.jpg", time.Time{}, bytes.NewReader(jpeg))
}

func serveShapes(w http.ResponseWriter, _ *http.Request, m *member) {
	analysis := m.Analysis()
	cells := analysis.AllRegions()[len(analysis.Regions):]
	reply(w, true, map[string]any{"masks": analysis.Masks, "regions": analysis.Regions, "cells": cells})
}

func serveHistory(w http.ResponseWriter, r *http.Request, m *member) {
	span := history.Span
	if seconds, err := strconv.ParseUint(r.FormValue("seconds"), 10, 16); err == nil {
		span = time.Duration(seconds) * time.Second
	}
	reply(w, true, struct {
		history.Recent
		Events []events.Event `json:"events"`
	}{m.history.Recent(span), m.events.latest()})
}
