package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"regexp"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/feed"
)

type trainCommand struct {
	Model  string `arg:"" help:"The .json file to write."`
	Label  string `default:"([^/]+)/[^/]+$" help:"A pattern whose first group finds the label in a clip's path; other clips are left out. Default: the clip's folder."`
	Bank   string `default:"orthonormal" help:"The bank whose features to use."`
	Window int    `default:"30" help:"Frames in a window."`
}

func (c *trainCommand) Run(ctx context.Context, nc *nats.Conn) error {
	pattern, err := regexp.Compile(c.Label)
	switch {
	case err != nil || pattern.NumSubexp() == 0:
		return fmt.Errorf("--label %s is not a regular expression with a (group)", c.Label)
	case c.Window < 1:
		return errors.New("--window must be at least 1")
	case filepath.Ext(c.Model) != ".json":
		return errors.New("the model's name must end in .json")
	}
	subscriber, err := feed.Subscribe(ctx, nc, feed.Subscription{Replay: true, StopAtEnd: true, Bank: c.Bank})
	if err != nil {
		return err
	}

	m := &model{Version: modelVersion, Window: c.Window}
	var examples []example
	// Overlapping windows make more of few clips.
	err = eachWindow(ctx, subscriber, feed.Windows{Size: c.Window, Step: max(1, c.Window/6)}, func(w feed.Window, path string, summary []float64) error {
		match := pattern.FindStringSubmatch(filepath.ToSlash(path))
		if match == nil || w[0].Live {
			return nil
		}
		if examples == nil {
			m.Bank, m.MotionModel = w[0].Bank, w[0].Model
		}
		if !m.suits(w[0]) || examples != nil && len(summary) != len(examples[0].summary) {
			return fmt.Errorf("%s has features of %s and %s, unlike the others, of %s and %s", w[0].Source, w[0].Bank, w[0].Model, m.Bank, m.MotionModel)
		}
		examples = append(examples, example{match[1], summary})
		return nil
	})
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	if err := m.fit(examples); err != nil {
		return err
	}
	log.Printf("Learned %v from %d windows.", m.Labels, len(examples))
	return m.save(c.Model)
}
