package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/app/results"
	"github.com/kinesix/kinesix/internal/bus/broker"
)

type tailCommand struct {
	selection `embed:""`

	Bank    string `placeholder:"NAME" help:"Only this bank."`
	Durable string `placeholder:"NAME" help:"Resume where the last tail of this name stopped."`
	Limit   uint   `placeholder:"N" help:"Stop after N frames."`
	Out     string `placeholder:"FILE|DIR/" help:"Write .jsonl, .csv or .parquet; DIR/ for one file per source; - for standard output."`
	Format  string `enum:",text,jsonl,csv,parquet" default:"" placeholder:"NAME" help:"text, jsonl, csv or parquet. Default: the file's extension, text on a terminal, else jsonl."`

	Rows results.Rows `embed:""`

	Supervised bool `hidden:"" help:"Take orders from the program that reads the output: see supervisor."`
}

func (*tailCommand) Help() string {
	return `Prints what is stored and then what arrives, until Ctrl-C. Each source's frames come once and in order. The exit status is 1 if messages were published that it could not get.

Examples:

  reduce tail                                   everything, then follow
  reduce tail --new --source door               one camera, from now on
  reduce tail --no-follow --out all.parquet     save what is stored
  reduce tail --durable log >> features.jsonl   carry on from last time`
}

type tailOutput interface {
	Write(context.Context, *feed.Message) error
	Close() error
	Discard()
}

func (c *tailCommand) Run(ctx context.Context) error {
	if err := c.check(); err != nil {
		return cli.Usage(err)
	}
	var parent supervisor
	if c.Supervised {
		ctx, parent = supervise(ctx, os.Stdin)
	}
	nc, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer nc.Close()

	var skipped skipLog
	var lost lossLog
	options := c.subscription()
	options.Bank, options.Durable, options.Malformed = c.Bank, c.Durable, skipped.report
	options.Lost = lost.report
	if c.printsLines() {
		options.Save = syncOutput
	}
	subscriber, err := feed.Subscribe(ctx, nc, options)
	if err != nil {
		return selectionError(err)
	}
	out, err := c.open(ctx)
	if err != nil {
		return err
	}
	if c.Supervised {
		fmt.Println()
	} else if c.Follow && c.Limit == 0 {
		fmt.Fprintf(os.Stderr, "Following %s until Ctrl-C (--no-follow stops after what is stored).\n", broker.URL(nc))
	}

	var messages, frames uint
	err = subscriber.Each(ctx, func(m *feed.Message) error {
		if m.Missed > 0 {
			fmt.Fprintf(os.Stderr, "reduce: %s: %d frames are missing before %s\n", feed.SafeName(m.Source), m.Missed, describe(m))
		}
		if err := out.Write(ctx, m); err != nil {
			return err
		}
		if c.Supervised && c.Durable != "" {
			if err := parent.awaitConfirmation(ctx); err != nil {
				return err
			}
		}
		messages++
		if m.Type == feed.TypeFrame {
			if frames++; frames == c.Limit {
				return feed.ErrStop
			}
		}
		return nil
	})
	dismissed := errors.Is(context.Cause(ctx), errDismissed)
	if err == nil && ctx.Err() != nil && !c.Follow && !dismissed {
		err = errors.New("interrupted before the end of what is stored")
	}
	if err != nil {
		out.Discard()
		return err
	}
	if messages == 0 && c.Durable == "" && !dismissed {
		fmt.Fprintln(os.Stderr, "No messages matched; `reduce list` shows what is stored.")
	}
	return cmp.Or(out.Close(), lost.err())
}

func describe(m *feed.Message) string {
	if m.Type == feed.TypeEnd {
		return "the end"
	}
	return fmt.Sprint("frame ", m.Frame)
}

// printsLines says that the output is lines on standard output, each written at once.
func (c *tailCommand) printsLines() bool {
	return (c.Out == "" || c.Out == "-") && c.Format != "csv" && c.Format != "parquet" && !c.Rows.Series()
}

func (c *tailCommand) check() error {
	switch {
	case c.printsLines():
		return nil
	case c.Format == "text":
		return errors.New("--format text is for standard output")
	case c.Durable != "":
		return errors.New("--durable prints lines, since a file would replace what the last run saved: append with >> FILE.jsonl")
	}
	return nil
}

func (c *tailCommand) open(ctx context.Context) (tailOutput, error) {
	if c.printsLines() {
		onTerminal := c.Out == "" && term.IsTerminal(int(os.Stdout.Fd()))
		return &printer{text: c.Format == "text" || c.Format == "" && onTerminal}, mendTornLine()
	}
	return results.Open(cmp.Or(c.Out, "-"), results.Options{Format: c.Format, Rows: c.Rows, Interrupted: ctx.Done()})
}
