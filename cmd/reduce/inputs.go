package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/app/results"
	"github.com/kinesix/kinesix/internal/bus/broker"
)

var errNoSamples = errors.New("the input holds no samples")

// inputs is where saved samples come from: files, or else what NATS has stored.
type inputs struct {
	Paths   []string     `arg:"" optional:"" name:"input" help:"What ingest wrote, a numeric .csv, .npy or .parquet table, a folder of them, or - for standard input. With none: what NATS has stored."`
	Sources []string     `name:"source" group:"NATS" placeholder:"NAME" help:"Only these stored sources."`
	OnlyRun string       `name:"run" group:"NATS" placeholder:"ID" help:"Only this stored run."`
	NATS    broker.Flags `embed:""`
}

func (in *inputs) namesNATS() bool {
	return in.NATS.URL != "" || in.OnlyRun != "" || len(in.Sources) > 0
}

// list replaces folders by their files, and takes a lone URL for --nats.
func (in *inputs) list() (err error) {
	if len(in.Paths) == 1 && in.NATS.URL == "" && (strings.HasPrefix(in.Paths[0], "nats://") || strings.HasPrefix(in.Paths[0], "tls://")) {
		in.NATS.URL, in.Paths = in.Paths[0], nil
	}
	if len(in.Paths) > 0 && in.namesNATS() {
		return cli.Usagef("--nats, --run and --source choose from NATS, so they take no input files")
	}
	in.Paths, err = results.List(in.Paths)
	return err
}

// each passes on every message of the input, for the commands that take no bare table.
// Each source's come in order, and handle may keep them.
func (in *inputs) each(ctx context.Context, handle func(*feed.Message) error) error {
	return in.read(ctx, results.Handler{Message: handle, Rows: refuseBareTable})
}

func refuseBareTable(int, []float32) error {
	return errors.New("it is a bare table of numbers, not what ingest saved")
}

// read stops at the first failure, since a result from part of the input would mislead.
func (in *inputs) read(ctx context.Context, h results.Handler) error {
	h.Message = noticingDamage(h.Message)
	if len(in.Paths) == 0 {
		return in.replay(ctx, h)
	}
	for _, path := range in.Paths {
		if err := results.Read(ctx, path, h); err != nil {
			return err
		}
	}
	return nil
}

// noticingDamage names each source that ingest could not read whole.
func noticingDamage(handle func(*feed.Message) error) func(*feed.Message) error {
	return func(m *feed.Message) error {
		if m.Status == feed.Damaged || m.Status == feed.Failed {
			fmt.Fprintf(os.Stderr, "reduce: %s is not whole: its analysis ended as %s\n", feed.SafeName(m.Source), m.Status)
		}
		return handle(m)
	}
}

// replay passes over frames without the wanted values, which other runs may have stored.
func (in *inputs) replay(ctx context.Context, h results.Handler) error {
	nc, err := in.NATS.Connect(ctx)
	if err != nil {
		return err
	}
	defer nc.Close()
	subscriber, err := feed.Subscribe(ctx, nc, feed.Subscription{
		Replay: true, StopAtEnd: true, Sources: in.Sources, Run: in.OnlyRun, Replicas: in.NATS.Replicas, Malformed: new(skipLog).report,
	})
	if err != nil {
		return err
	}
	found := false
	tracks := func(m *feed.Message) error {
		found = true
		return h.Message(m)
	}
	if h.Want != "" {
		tracks = results.Carrying(h.Want, tracks)
	}
	if err := cmp.Or(subscriber.Each(ctx, tracks), ctx.Err()); err != nil || found {
		return err
	}
	if h.Want == "" {
		return fmt.Errorf("%s has stored nothing that matches: name an input file, or see reduce list", broker.URL(nc))
	}
	return fmt.Errorf("%s has stored no samples with %s: name an input file, or run ingest --%[2]s", broker.URL(nc), h.Want)
}

// valuesOf returns a sample's group, which must have the given width.
func valuesOf(m *feed.Message, s *feed.Sample, group results.Group, width int) ([]float32, error) {
	values := *group.Of(s)
	switch len(values) {
	case width:
		return values, nil
	case 0:
		return nil, fmt.Errorf("%s was saved without %s: run ingest with --%[2]s", m.Source, group)
	default:
		return nil, fmt.Errorf("frame %d of %s has a sample with %d %s values, not %d", m.Frame, m.Source, len(values), group, width)
	}
}

func finite(values []float32) bool {
	return !slices.ContainsFunc(values, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) })
}

// names leaves out folders and servers, which a shared bank file should not reveal.
func (in *inputs) names() []string {
	if len(in.Paths) == 0 {
		return []string{"NATS"}
	}
	names := slices.Clone(in.Paths)
	for i, path := range names {
		names[i] = filepath.Base(path)
	}
	return names
}
