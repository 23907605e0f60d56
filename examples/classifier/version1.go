package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"slices"

	"github.com/nats-io/nats.go"
	"gonum.org/v1/gonum/floats"

	"github.com/kinesix/kinesix/feed"
)

// version1 is a model that this program wrote in Kinesix 0.1.0: logistic regression on a
// window's standardised summary. A program of your own does not need this file.
type version1 struct {
	Version     int       `json:"version"`
	Bank        string    `json:"bank"`
	MotionModel string    `json:"motion_model"`
	Window      int       `json:"window"`
	Labels      []string  `json:"labels"`
	Centre      []float64 `json:"centre"`
	Scale       []float64 `json:"scale"`
	// Weights has a row for each label: a number for each input, and then a bias.
	Weights []float64 `json:"weights"`
}

func loadVersion1(path string) (m version1, ok bool) {
	data, err := os.ReadFile(path)
	ok = cmp.Or(err, json.Unmarshal(data, &m)) == nil && m.Version == 1
	return m, ok && len(m.Labels) > 0 && len(m.Scale) == len(m.Centre) && len(m.Weights) == (len(m.Centre)+1)*len(m.Labels)
}

func (m *version1) predict(summary []float64) (label string, probability float64) {
	const knee = 0.01
	var inputs, scores []float64
	for i, v := range summary {
		inputs = append(inputs, (math.Asinh(v/knee)-m.Centre[i])/m.Scale[i])
	}
	inputs = append(inputs, 1)
	for row := range slices.Chunk(m.Weights, len(inputs)) {
		scores = append(scores, floats.Dot(row, inputs))
	}
	best := floats.MaxIdx(scores)
	return m.Labels[best], math.Exp(scores[best] - floats.LogSumExp(scores))
}

func (m *version1) follow(ctx context.Context, nc *nats.Conn, from feed.Subscription) error {
	from.Bank = m.Bank
	subscriber, err := feed.Subscribe(ctx, nc, from)
	if err != nil {
		return err
	}
	log.Printf("Labelling windows of %d frames as one of %v. The model is from Kinesix 0.1.0, and a new one would be more accurate.", m.Window, m.Labels)
	windows := feed.Windows{Size: m.Window}
	return cmp.Or(subscriber.Each(ctx, func(last *feed.Message) error {
		window := windows.Add(last)
		if window == nil {
			return nil
		}
		summary, err := window.Summary()
		if err != nil || last.Bank != m.Bank || last.Model != m.MotionModel || len(summary) != len(m.Scale) {
			log.Printf("%s: no label up to frame %d, for lack of the features that the model was trained on", last.Source, last.Frame)
			return nil //nolint:nilerr // other windows may have them
		}
		label, probability := m.predict(summary)
		data, err := json.Marshal(map[string]any{
			"source": last.Source, "run": last.Run, "first_frame": window[0].Frame, "last_frame": last.Frame, "label": label, "probability": probability,
		})
		if err != nil {
			return err
		}
		fmt.Printf("%s\n", data)
		return nc.Publish(feed.Labels.Subject(last.Source), data)
	}), nc.Flush())
}
