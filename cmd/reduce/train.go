package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/kinesix/kinesix/cmd/reduce/internal/labels"
	"github.com/kinesix/kinesix/cmd/reduce/internal/trainreport"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/app/results"
	"github.com/kinesix/kinesix/recognition"
)

type trainCommand struct {
	Out    string           `required:"" placeholder:"MODEL.json" help:"The model file."`
	Labels string           `placeholder:"LABELS.csv" help:"A table with the columns path and label, and perhaps start, end and group. Only its clips are learned from. Default: a clip's label is its folder's name."`
	Report string           `placeholder:"FILE.html" help:"Also write a page with the confusion matrix and the worst clips."`
	Window results.Interval `placeholder:"SECONDS" help:"How much footage is described at a time, and so how often a camera is labelled. Default: 2."`

	inputs `embed:""`
}

func (*trainCommand) Help() string {
	return `Prints the accuracy on clips that were held out. It uses context if the samples have it, which is far more accurate.

Examples:

  ingest clips/ --context --out features.parquet      clips/waving/1.mp4, clips/walking/2.mp4, ...
  reduce train features.parquet --out model.json
  reduce train features.parquet --labels labels.csv --out model.json --report report.html`
}

func (c *trainCommand) Run(ctx context.Context) error {
	if c.Out == "-" || c.Report == "-" || filepath.Clean(c.Out) == filepath.Clean(c.Report) {
		return cli.Usagef("--out and --report each need a file of their own")
	}
	if err := c.list(); err != nil {
		return err
	}
	// Nearly all the memory is vectors that stay, so there is no need to let it double between collections.
	debug.SetGCPercent(50)

	var report trainreport.Report
	read := append(slices.Clone(c.Paths), c.Labels)
	learn := func() error {
		return cli.WriteOut(c.Out, read, func(w io.Writer) error {
			if err := c.train(ctx, &report); err != nil {
				return err
			}
			return report.Model.Write(w)
		})
	}
	var err error
	if c.Report == "" {
		err = learn()
	} else {
		err = cli.WriteOut(c.Report, read, func(w io.Writer) error {
			if err := learn(); err != nil {
				return err
			}
			return report.WritePage(w)
		})
	}
	if err != nil {
		return err
	}
	return report.WriteText(os.Stdout)
}

func (c *trainCommand) train(ctx context.Context, report *trainreport.Report) (err error) {
	trainer := &recognition.Trainer{Window: time.Duration(c.Window).Seconds(), Notice: func(text string) {
		fmt.Fprintln(os.Stderr, "reduce:", text)
		report.Notices = append(report.Notices, text)
	}}
	if c.Labels == "" {
		err = c.addByFolder(ctx, trainer)
	} else {
		err = c.addByTable(ctx, trainer)
	}
	if err != nil {
		return err
	}
	if report.Model, report.Evaluation, err = trainer.Train(ctx); err == nil {
		report.Model.Training.Inputs = c.names()
	}
	return err
}

func (c *trainCommand) addByFolder(ctx context.Context, trainer *recognition.Trainer) error {
	trainer.Annotate = func(first *feed.Message) []recognition.Annotation {
		folder := filepath.Base(filepath.Dir(first.Path))
		switch {
		case first.Live:
		case first.Path == "":
			trainer.Notice(first.Source + " has no path to take a label from: save .parquet or .jsonl, since CSV has no paths, or give --labels")
		case folder == "." || folder == ".." || folder == string(filepath.Separator):
			trainer.Notice(first.Path + " has no folder to take a label from: run ingest from the folder above, or give --labels")
		default:
			return []recognition.Annotation{{Label: folder}}
		}
		return nil
	}
	return c.each(ctx, trainer.Add)
}

func (c *trainCommand) addByTable(ctx context.Context, trainer *recognition.Trainer) error {
	table, err := labels.Read(c.Labels)
	if err != nil {
		return err
	}
	for _, text := range table.Notices {
		trainer.Notice(c.Labels + ": " + text)
	}
	trainer.Annotate = table.Annotate
	if err := c.each(ctx, trainer.Add); err != nil {
		return err
	}
	mistaken, missing, err := table.Settle()
	if err != nil {
		return fmt.Errorf("%s: %w", c.Labels, err)
	}
	for _, clip := range mistaken {
		trainer.Drop(clip)
	}
	for _, path := range missing {
		trainer.Notice(path + " has a label, but is not in the input")
	}
	return nil
}
