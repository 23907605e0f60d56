package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/kinesix/kinesix/events"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/app/eventflags"
	"github.com/kinesix/kinesix/internal/app/results"
	"github.com/kinesix/kinesix/internal/app/table"
	"github.com/kinesix/kinesix/internal/bus/broker"
)

type eventsCommand struct {
	inputs `embed:""`

	Out      string           `placeholder:"FILE" default:"-" help:"Write .csv, .parquet or .jsonl. The default is CSV on standard output."`
	Settings eventflags.Flags `embed:""`

	Published bool `group:"NATS" xor:"kind" help:"List the events that ingest serve has published, which outlast its frames."`
	Follow    bool `group:"NATS" xor:"kind" help:"Print each start and end that ingest serve publishes from now on, as a line of JSON, until Ctrl-C."`
}

func (*eventsCommand) Help() string {
	return `Each row has the source, the region (empty for the whole picture), the start and end in seconds, the peak share of the area that moved, and the velocity and speed of what moved.

Examples:

  reduce events clip.jsonl --out events.csv    from what ingest saved
  reduce events --source door --gap 5          from the frames that NATS has stored
  reduce events --follow                       from the cameras, as they happen`
}

func (c *eventsCommand) Run(ctx context.Context) error {
	options, err := c.Settings.Override(events.Defaults())
	if err != nil {
		return cli.Usagef("--%w", err)
	}
	if err := c.list(); err != nil {
		return err
	}
	switch {
	case (c.Published || c.Follow) && (len(c.Paths) > 0 || c.Settings != eventflags.Flags{}):
		return cli.Usagef("--published and --follow show what ingest serve found, so they take no input files and no --sensitivity, --shortest or --gap")
	case c.Follow && c.Out != "-":
		return cli.Usagef("--follow prints lines: append them to a file with >> FILE.jsonl")
	case c.Follow:
		lines := json.NewEncoder(os.Stdout)
		return c.receive(ctx, func(e *events.Event) error { return lines.Encode(e) })
	}

	var row events.Event
	out, err := results.CreateTable(c.Out, eventColumns(&row), results.Options{Inputs: c.Paths})
	if err != nil {
		return err
	}
	defer out.Discard()
	var list []events.Event
	if c.Published {
		list, err = c.listPublished(ctx)
	} else {
		list, err = c.detect(ctx, options)
	}
	if err != nil {
		return err
	}
	for _, row = range list {
		if err := out.WriteRow(); err != nil {
			return err
		}
	}
	if len(list) == 0 {
		fmt.Fprintln(os.Stderr, "There are no events.")
	}
	return out.Commit()
}

func eventColumns(e *events.Event) []table.Column {
	return []table.Column{
		{Name: "source", Value: &e.Source}, {Name: "region", Value: &e.Region},
		{Name: "start", Value: &e.Start}, {Name: "end", Value: &e.End},
		{Name: "peak", Value: &e.Peak}, {Name: "vx", Value: &e.VX}, {Name: "vy", Value: &e.VY}, {Name: "speed", Value: &e.Speed},
		{Name: "wall", Value: &e.Wall}, {Name: "run", Value: &e.Run},
	}
}

// detect returns the events in the input's frames, by source and then by start.
func (c *eventsCommand) detect(ctx context.Context, options events.Options) (list []events.Event, err error) {
	detector, err := events.NewDetector(options)
	if err != nil {
		return nil, err
	}
	stored, measured := len(c.Paths) == 0, false
	var skipped skipLog
	take := func(found []events.Event, err error) error {
		list = append(list, slices.DeleteFunc(found, func(e events.Event) bool { return e.Type != events.Ended })...)
		switch {
		case err == nil:
		case !stored:
			return fmt.Errorf("%w; analyse it again with the default model", err)
		default: // a store holds runs of every age
			skipped.report(err)
		}
		return nil
	}
	banks := map[[2]string]string{} // the first, by source and run
	add := func(m *feed.Message) error {
		// A run that reduce serve has copied to another bank holds the same motion.
		run := [2]string{m.Source, m.Run}
		if banks[run] = cmp.Or(banks[run], m.Bank); stored && banks[run] != m.Bank {
			return nil
		}
		measured = measured || m.Motion != nil
		return take(detector.Add(m))
	}
	// Means refuses a table of bins, whose times are those of no frame.
	if err := c.read(ctx, results.Handler{Message: add, Rows: refuseBareTable, Means: true, Only: true}); err != nil {
		return nil, err
	}
	if err = take(detector.Close()); skipped.count > 0 && !measured {
		err = errors.New("no stored run has motion; analyse them again with the default model")
	}
	slices.SortStableFunc(list, compareEvents)
	return list, err
}

func compareEvents(a, b events.Event) int {
	return cmp.Or(cmp.Compare(a.Source, b.Source), a.Wall.Compare(b.Wall), cmp.Compare(a.Run, b.Run), cmp.Compare(a.Start, b.Start), cmp.Compare(a.Region, b.Region))
}

// listPublished gives each event once. One that has not ended has no End.
func (c *eventsCommand) listPublished(ctx context.Context) (list []events.Event, err error) {
	open := map[string]events.Event{}
	err = c.receive(ctx, func(e *events.Event) error {
		if e.Type == events.Ended {
			list = append(list, *e)
			delete(open, e.ID())
		} else {
			e.End = math.NaN()
			open[e.ID()] = *e
		}
		return nil
	})
	list = slices.AppendSeq(list, maps.Values(open))
	slices.SortFunc(list, compareEvents)
	return list, cmp.Or(err, ctx.Err())
}

// receive passes on the published events: those to come with --follow, or else those stored.
func (c *eventsCommand) receive(ctx context.Context, handle func(*events.Event) error) error {
	nc, err := (&selection{NATS: c.NATS}).connect(ctx)
	if err != nil {
		return err
	}
	defer nc.Close()
	var skipped skipLog
	var lost lossLog
	options := feed.Subscription{
		Replay: !c.Follow, StopAtEnd: !c.Follow, Sources: c.Sources, Replicas: c.NATS.Replicas, Malformed: skipped.report, Lost: lost.report,
	}
	if c.Follow {
		fmt.Fprintf(os.Stderr, "Following %s until Ctrl-C.\n", broker.URL(nc))
	}
	return feed.Follow(ctx, nc, feed.Events, options, func(_ string, e *events.Event) error {
		if c.OnlyRun != "" && e.Run != c.OnlyRun {
			return nil
		}
		return handle(e)
	})
}
