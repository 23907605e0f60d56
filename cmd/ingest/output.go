package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/nats-io/nats.go"
	"golang.org/x/term"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/ordered"
	"github.com/kinesix/kinesix/cmd/ingest/internal/sources"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/app/results"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/motioncontext"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/saliency"
)

// outputFlags say where the messages go.
type outputFlags struct {
	Out    string `group:"Output" placeholder:"FILE|DIR/" help:"Write a .jsonl, .csv or .parquet file, a file for each source, or - for standard output. Without --nats, nothing is published."`
	Format string `group:"Output" placeholder:"NAME" help:"jsonl, csv or parquet, for a folder or standard output. Default: jsonl, or csv with --rows frames."`
	Resume bool   `group:"Output" help:"With --out DIR/, skip the clips that an earlier run finished with the same settings."`
	Quiet  bool   `group:"Output" help:"Print only warnings and errors."`

	Rows results.Rows `embed:"" group:"Output"`
	NATS broker.Flags `embed:""`
}

func (f outputFlags) toTerminal() bool { return f.Out == "-" && term.IsTerminal(int(os.Stdout.Fd())) }

// output is the sinks of a run.
type output struct {
	sinks   []pipeline.Sink
	closers []func(context.Context) error
	resumed *results.Saved
	nats    *nats.Conn // nil unless it publishes
}

// open renames the entries to suit the results that a folder already holds.
func (f outputFlags) open(ctx context.Context, p *pipeline.Pipeline, entries []sources.Entry, inputs []string, sequence bool) (*output, error) {
	switch {
	case f.Resume && !results.IsFolder(f.Out):
		return nil, cli.Usagef("--resume needs --out DIR/, where it finds what is done")
	case f.Out == "" && (f.Format != "" || f.Rows != results.Rows{}):
		return nil, cli.Usagef("--format, --rows and --every need --out")
	}
	o := &output{}
	// The broker comes first: a file is in place only once its clip is published too.
	if f.Out == "" || f.NATS.URL != "" {
		if err := o.publish(ctx, f.NATS); err != nil {
			return nil, err
		}
		if f.NATS.Embedded() && !f.Quiet {
			fmt.Fprintf(os.Stderr, "Publishing to the embedded broker at %s. Follow or replay with: reduce tail --run %s\n", broker.URL(o.nats), p.Options().Run)
		}
	}
	if f.Out == "" {
		return o, nil
	}
	files, err := results.Open(f.Out, results.Options{
		Format: f.Format, Rows: f.Rows, Like: frameLike(p.Options()), Inputs: inputs, Settings: fingerprint(p, sequence), Clips: len(clipNames(entries)),
	})
	if err != nil {
		return nil, errors.Join(err, o.close(ctx))
	}
	sources.Rename(entries, files.Saved())
	o.save(files, f, entries)
	return o, nil
}

func clipNames(entries []sources.Entry) (names []string) {
	for _, entry := range entries {
		if entry.Camera == nil {
			names = append(names, entry.Name)
		}
	}
	return names
}

// frameLike has the shape of the frames that the options give.
func frameLike(options pipeline.Options) *feed.Message {
	sample := feed.Sample{Features: make([]float32, options.Bank.Outputs())}
	if options.Channels {
		sample.Channels = make([]float32, saliency.Channels)
	}
	if options.Colour {
		sample.Colour = make([]float32, saliency.ColourChannels)
	}
	if options.Context {
		sample.Context = make(feed.Context, motioncontext.Len)
	}
	if options.Texture != nil {
		sample.Texture = make([]float32, options.Texture.Len())
	}
	frame := &feed.Message{Samples: []feed.Sample{sample}}
	for _, region := range options.Config.Analysis.AllRegions() {
		frame.Regions = append(frame.Regions, feed.Region{Name: region.Name})
	}
	return frame
}

// fingerprint covers everything but the input that decides a result.
func fingerprint(p *pipeline.Pipeline, sequence bool) string {
	return fmt.Sprintf("%s %v", p.Fingerprint(), sequence)
}

func (o *output) publish(ctx context.Context, flags broker.Flags) error {
	p, err := newPublisher(ctx, flags)
	if err != nil {
		return err
	}
	o.sinks, o.nats = append(o.sinks, p), p.nc
	o.closers = append(o.closers, func(context.Context) error { return cmp.Or(p.Close(), p.dropped()) })
	return nil
}

func (o *output) save(files *results.Sink, f outputFlags, entries []sources.Entry) {
	var sink pipeline.Sink = files
	if f.Resume {
		o.resumed = files.Saved()
	}
	if !results.IsFolder(f.Out) {
		inOrder := ordered.New(files, clipNames(entries))
		sink, o.closers = inOrder, append(o.closers, inOrder.Flush)
	}
	o.sinks = append(o.sinks, sink)
	o.closers = append(o.closers, func(context.Context) error { return files.Close() })
}

func (o *output) finished(entry sources.Entry) bool {
	return o.resumed != nil && o.resumed.Finished(entry.Name, entry.Path)
}

// Write gives m to every sink. If one refuses an end message, the others learn that
// the source failed.
func (o *output) Write(ctx context.Context, m *feed.Message) (failed error) {
	for _, sink := range o.sinks {
		err := sink.Write(ctx, m)
		if err == nil || failed != nil {
			continue
		}
		if failed = err; m.Type == feed.TypeEnd {
			end := *m
			end.Status, end.Error = feed.Failed, err.Error()
			m = &end
		}
	}
	return failed
}

// Problem makes an output a camera.Store.
func (o *output) Problem(source string) (err error) {
	for _, sink := range o.sinks {
		if store, ok := sink.(camera.Store); ok {
			err = cmp.Or(err, store.Problem(source))
		}
	}
	return err
}

func (o *output) close(ctx context.Context) (err error) {
	for _, closer := range o.closers {
		err = cmp.Or(err, closer(context.WithoutCancel(ctx)))
	}
	return err
}
