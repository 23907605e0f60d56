package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/app/results"
	"github.com/kinesix/kinesix/internal/app/table"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/recognition"
)

type classifyCommand struct {
	Paths     []string         `arg:"" optional:"" name:"input" help:"What ingest wrote, a folder of it, or - for standard input. With none: NATS."`
	Model     string           `required:"" placeholder:"MODEL.json" help:"What reduce train wrote."`
	Out       string           `default:"-" placeholder:"FILE" help:"Write .csv, .parquet or .jsonl. The default is CSV on standard output."`
	Window    results.Interval `placeholder:"SECONDS" help:"A label for each stretch of this many seconds. Default: for each clip, and for a camera as often as the model was trained for."`
	AllScores bool             `help:"Add a column with the probability of each label."`

	selection `embed:"" group:"NATS"`

	Durable string `group:"NATS" placeholder:"NAME" help:"The name under which its checkpoint is kept. Default: made from the model and the selection, or none with --out."`
}

func (*classifyCommand) Help() string {
	return `Each row has the source, the path, the label and its probability as the score. With no input it follows NATS, and also publishes each label on kinesix.labels.<source>. It takes the stored clips, and the cameras from now on. Started again, it resumes where it stopped.

Examples:

  reduce classify features.parquet --model model.json --out answers.csv
  reduce classify recording.parquet --model model.json --window 2
  reduce classify --model model.json --since 1h         the cameras' last hour too
  reduce classify --model model.json --shard 0/2        half of the sources; run 1/2 elsewhere`
}

func (c *classifyCommand) Run(ctx context.Context) error {
	in := inputs{Paths: c.Paths, Sources: c.Sources, OnlyRun: c.OnlyRun, NATS: c.NATS}
	if err := in.list(); err != nil {
		return err
	}
	if c.NATS = in.NATS; len(in.Paths) > 0 && (c.New || !c.Since.time.IsZero() || c.Shard != feed.Shard{} || c.Durable != "") {
		return cli.Usagef("--new, --since, --shard and --durable choose from NATS, so they take no input files")
	}
	model, err := recognition.LoadModel(c.Model)
	if err != nil {
		return cli.Usage(err)
	}
	out, err := c.createAnswers(model, append(slices.Clone(in.Paths), c.Model))
	if err != nil {
		return err
	}
	defer out.Discard()
	window := time.Duration(c.Window).Seconds()
	if len(in.Paths) == 0 {
		return c.follow(ctx, model, window, out)
	}
	if err := in.eachStretch(ctx, model.Embedder(window), func(s *recognition.Stretch) error {
		answer, err := model.Classify(s)
		if err != nil {
			return err
		}
		return out.write(answer)
	}); err != nil {
		return err
	}
	if out.answered == 0 {
		return errNoSamples
	}
	return out.Commit()
}

func (c *classifyCommand) follow(ctx context.Context, model *recognition.Model, window float64, out *answers) error {
	nc, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer nc.Close()

	var lost lossLog
	var refused skipLog
	from := c.subscription()
	from.Durable, from.Lost, from.Malformed = c.Durable, lost.report, new(skipLog).report
	from.SkipCameraHistory = c.Follow // hours of it would hold up the labels that matter now
	if c.Out == "-" {                 // a file is written anew each time, so it has to get everything
		from.Durable = cmp.Or(c.Durable, fmt.Sprintf("reduce classify %s %g %q %s", model.ID(), window, c.Sources, c.OnlyRun))
	}
	if err := model.Follow(ctx, nc, recognition.FollowOptions{
		From: from, Window: window, Answered: out.write, Refused: refused.report,
		Ready: func() { fmt.Fprintf(os.Stderr, "Labelling with %s on %s\n", model.ID(), broker.URL(nc)) },
	}); err != nil {
		return selectionError(err)
	}
	fmt.Fprintf(os.Stderr, "Published %d labels. Skipped %d runs that do not suit the model.\n", out.answered, refused.count)
	switch {
	case c.Follow:
		return out.Commit()
	case out.answered == 0 && refused.count > 0:
		return cli.ErrReported
	case out.answered == 0 && from.Durable != "":
		fmt.Fprintln(os.Stderr, "Nothing was new. To label everything again, give a new --durable name, or --out FILE.")
	}
	return cmp.Or(out.Commit(), lost.err())
}

// answers is the table that classify writes.
type answers struct {
	*results.Table
	stretch  recognition.Stretch
	label    string
	scores   []float32 // the label's, and then each of the model's
	answered int       // stretches with samples
}

func (c *classifyCommand) createAnswers(model *recognition.Model, inputs []string) (a *answers, err error) {
	a = &answers{scores: make([]float32, 1+len(model.Labels))}
	columns := stretchColumns(&a.stretch, table.Column{Name: "label", Value: &a.label}, table.Column{Name: "score", Value: &a.scores[0], Optional: true})
	if c.AllScores {
		for i, label := range model.Labels {
			columns = append(columns, table.Column{Name: "score_" + label, Value: &a.scores[1+i], Optional: true})
		}
	}
	a.Table, err = results.CreateTable(c.Out, columns, results.Options{Inputs: inputs})
	return a, err
}

func (a *answers) write(answer recognition.Answer) error {
	a.stretch, a.label = *answer.Stretch, answer.Label
	if answer.Vector == nil {
		noticeNoSamples(answer.Stretch, "label")
	} else {
		a.answered++
	}
	if answer.Label == "" {
		for i := range a.scores {
			a.scores[i] = float32(math.NaN())
		}
	} else {
		for i, score := range slices.Concat([]float64{answer.Score}, answer.Scores) {
			a.scores[i] = float32(score)
		}
	}
	return cmp.Or(a.WriteRow(), a.Flush())
}
