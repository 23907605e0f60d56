package service

import (
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
)

// metrics reads every value when it is scraped, so a camera that is removed
// leaves no series behind.
func (s *Service) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	registry.MustRegister(unchecked(func(out chan<- prometheus.Metric) {
		stats, all := s.Publisher.Stats(), series{out: out}
		health, cameras := s.health()
		all.gauge("broker_connected", "Whether the broker is connected.", indicator(health.Broker))
		all.gauge("storing", "Whether the frames that come are being stored.", indicator(health.Status != healthFailing))
		all.gauge("reload_refused", "Whether the last reload was refused.", indicator(health.ReloadError != ""))
		all.problem("store", "", health.StoreError)
		all.problem("reload", "", health.ReloadError)
		all.gauge("unacknowledged_messages", "Messages that the broker has not acknowledged.", float64(stats.Unacknowledged))
		all.counter("acknowledged_messages_total", "Messages that the broker has stored.", float64(stats.Acknowledged))
		all.counter("unpublished_frames_total", "Frames dropped because the broker refused them, or was away too long.", float64(stats.Dropped))
		for _, status := range cameras {
			all.problem("camera", status.Source, status.Error)
			collectCamera(out, status)
		}
		for _, m := range *s.running.Load() {
			collectMotion(out, m)
		}
	}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

func collectCamera(out chan<- prometheus.Metric, status camera.Status) {
	one := series{out, prometheus.Labels{"camera": status.Source}}
	one.gauge("camera_up", "Whether sound frames are coming in time, and are being stored.", indicator(status.State.Up()))
	one.counter("camera_frames_total", "Frames analysed and passed on.", float64(status.Frames))
	one.counter("camera_dropped_frames_total", "Frames dropped to keep up, or left out by the camera.", float64(status.Dropped))
	one.counter("camera_reconnects_total", "Connections that gave frames, after the first.", float64(status.Reconnects))
	one.gauge("camera_lag_seconds", "How late the last frame was.", status.Lag)
	one.gauge("camera_fps", "Frames a second, by this machine's clock.", status.FPS)
	one.gauge("camera_last_frame_age_seconds", "Time since the last frame.", status.Age)
	for _, state := range camera.States {
		each := series{out, prometheus.Labels{"camera": status.Source, "state": string(state)}}
		each.gauge("camera_state", "1 for the state that the camera is in.", indicator(state == status.State))
	}
}

// collectMotion gives the whole picture an empty region label.
func collectMotion(out chan<- prometheus.Metric, m *member) {
	source := m.Status().Source
	for region, area := range m.events.snapshot() {
		one := series{out, prometheus.Labels{"camera": source, "region": region}}
		one.gauge("motion_moving_ratio", "The share of the area that moved in the last frame.", float64(area.motion.Moving))
		one.gauge("motion_speed_pixels_per_second", "The mean speed over the area in the last frame.", float64(area.motion.Speed))
		one.gauge("event_open", "Whether an event is going on.", indicator(area.open))
		one.counter("events_total", "Events that have started.", float64(area.events))
		one.counter("event_seconds_total", "The length of the events that have ended.", area.seconds)
	}
}

// unchecked is a collector that describes no series in advance, as they come and go.
type unchecked func(chan<- prometheus.Metric)

func (unchecked) Describe(chan<- *prometheus.Desc)       {}
func (u unchecked) Collect(out chan<- prometheus.Metric) { u(out) }

type series struct {
	out    chan<- prometheus.Metric
	labels prometheus.Labels
}

func (s series) gauge(name, help string, value float64) {
	s.add(prometheus.GaugeValue, name, help, value)
}
func (s series) counter(name, help string, value float64) {
	s.add(prometheus.CounterValue, name, help, value)
}

// problem adds a series only while there is a reason.
func (s series) problem(kind, source, reason string) {
	if reason != "" {
		s.labels = prometheus.Labels{"kind": kind, "camera": source, "reason": strings.ToValidUTF8(reason, "?")}
		s.gauge("problem", "1 for each thing that is wrong, with its reason.", 1)
	}
}

func (s series) add(kind prometheus.ValueType, name, help string, value float64) {
	s.out <- prometheus.MustNewConstMetric(prometheus.NewDesc("kinesix_"+name, help, nil, s.labels), kind, value)
}

func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
