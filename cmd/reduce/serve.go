package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/kinesix/kinesix/cmd/reduce/internal/rebank"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/bus/broker"
)

type serveCommand struct {
	Bank string `required:"" placeholder:"NAME|FILE" help:"orthonormal, laguerre, ica, mean or a bank file."`

	selection `embed:""`

	Durable string `placeholder:"NAME" help:"The name under which its checkpoint is kept. Default: made from the bank and the selection."`
}

func (*serveCommand) Help() string {
	return `Reads what ingest --channels has stored and goes on to store, and publishes it under the new bank's subject. Started again, it resumes where it stopped.

Examples:

  reduce serve --bank laguerre --no-follow     the stored clips, without decoding them again
  reduce serve --bank mine.json --shard 0/2    half of the cameras; run 1/2 elsewhere`
}

func (c *serveCommand) Run(ctx context.Context) error {
	bank, err := filters.Load(c.Bank, "")
	if err != nil {
		return cli.Usage(err)
	}
	choice := newBankChoice(c.Bank, bank)
	nc, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer nc.Close()

	from := c.subscription()
	from.Durable = cmp.Or(c.Durable, fmt.Sprintf("reduce serve %s %q %s", bank.ID(), c.Sources, c.OnlyRun))
	var lost lossLog
	from.Lost = lost.report
	counts, err := rebank.Serve(ctx, nc, rebank.Options{
		From:    from,
		Bank:    choice.forModel,
		Ready:   func() { fmt.Fprintf(os.Stderr, "Serving %s on %s\n", bank.ID(), broker.URL(nc)) },
		Skipped: new(skipLog).report,
	})
	fmt.Fprintf(os.Stderr, "Reduced %d frames. Skipped %d malformed messages, %d frames of another motion model and %d without channels (see ingest --channels).\n",
		counts.Reduced, counts.Malformed, counts.Unsuited, counts.Bare)
	switch {
	case err != nil || c.Follow:
		return selectionError(err)
	case counts == rebank.Counts{}:
		fmt.Fprintln(os.Stderr, "Nothing was new. To reduce everything again, give a new --durable name.")
	case counts.Unsuited > 0:
		return cli.ErrReported
	}
	return lost.err()
}
