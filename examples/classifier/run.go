package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/feed"
)

type runCommand struct {
	Model   string     `arg:"" help:"What train wrote."`
	Replay  bool       `help:"Label what is stored, and stop."`
	Durable string     `placeholder:"NAME" help:"Resume where the last run of this name stopped."`
	Shard   feed.Shard `placeholder:"I/N" help:"Label only share I of N of the sources."`
}

// verdict is what is published, and printed, for each window.
type verdict struct {
	Source      string  `json:"source"`
	Run         string  `json:"run"`
	FirstFrame  int     `json:"first_frame"`
	LastFrame   int     `json:"last_frame"`
	Label       string  `json:"label"`
	Probability float64 `json:"probability"`
}

func (c *runCommand) Run(ctx context.Context, nc *nats.Conn) error {
	m, err := loadModel(c.Model)
	if err != nil {
		return err
	}
	subscriber, err := feed.Subscribe(ctx, nc, feed.Subscription{Replay: c.Replay, StopAtEnd: c.Replay, Bank: m.Bank, Durable: c.Durable, Shard: c.Shard})
	if err != nil {
		return err
	}
	log.Printf("Labelling windows of %d frames as one of %v.", m.Window, m.Labels)
	err = eachWindow(ctx, subscriber, feed.Windows{Size: m.Window}, func(w feed.Window, _ string, summary []float64) error {
		first, last := w[0], w[len(w)-1]
		if !m.suits(first) || len(summary) != len(m.Scale) {
			log.Printf("%s: its features are not those that the model was trained on", first.Source)
			return nil
		}
		label, probability := m.predict(summary)
		data, err := json.Marshal(verdict{first.Source, first.Run, first.Frame, last.Frame, label, probability})
		if err != nil {
			return err
		}
		fmt.Printf("%s\n", data)
		return nc.Publish("kinesix.labels."+feed.SafeName(first.Source), data)
	})
	if err != nil {
		return err
	}
	return nc.Flush()
}
