package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/kinesix/kinesix/cmd/reduce/internal/bankreport"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/app/cli"
)

type reportCommand struct {
	Out   string   `required:"" placeholder:"FILE.html" help:"The page, or - for standard output."`
	Banks []string `name:"bank" sep:"none" placeholder:"NAME|FILE" help:"A bank to show beside the built-in ones. Repeat it for more."`

	sampling `embed:""`
	inputs   `embed:""`
}

func (*reportCommand) Help() string {
	return `Shows the built-in banks, yours, and those that PCA and FastICA learn from the samples. Without an input or a NATS flag, it only draws the banks.

Examples:

  reduce report channels/ --bank mine.json --out report.html
  reduce report --out banks.html`
}

func (c *reportCommand) Run(ctx context.Context) error {
	var chosen []*bankChoice
	for _, name := range c.Banks {
		choice, err := chooseBank(name)
		if err != nil {
			return err
		}
		chosen = append(chosen, choice)
	}
	if err := c.list(); err != nil {
		return err
	}
	return cli.WriteOut(c.Out, slices.Concat(c.Paths, c.Banks), func(w io.Writer) (err error) {
		lineup := lineup{}
		if len(c.Paths) > 0 || c.namesNATS() {
			if lineup.samples, err = c.collect(ctx, &c.inputs); err != nil {
				return err
			}
		}
		if err := lineup.gather(ctx, chosen, c.parts()); err != nil {
			return err
		}
		page, err := bankreport.Page(lineup.banks, lineup.samples, lineup.notes)
		if err != nil {
			return err
		}
		return page.Write(w)
	})
}

// lineup is the banks of a report. The user's own must suit the samples; any other
// that does not is left out with a note.
type lineup struct {
	samples *filters.Samples // nil if there are none
	banks   []bankreport.Entry
	notes   []string
}

func (l *lineup) gather(ctx context.Context, chosen []*bankChoice, parts int) error {
	model, motion := "", true
	if l.samples != nil {
		model, motion = l.samples.Model, l.samples.Inputs() == filters.Channels
	}
	for _, choice := range chosen {
		bank, err := choice.forModel(model)
		if err != nil {
			return err
		}
		l.add(bank.Name(), bank, nil)
	}
	if motion {
		for _, name := range []string{"orthonormal", "laguerre", "mean", "ica"} {
			bank, err := filters.Load(name, model)
			l.add(name, bank, err)
		}
	}
	if l.samples == nil {
		return nil
	}
	learn := func(name string, options filters.FitOptions) {
		bank, err := filters.Fit(ctx, l.samples, options)
		l.add(name, bank, err)
	}
	learn("PCA of these samples", filters.FitOptions{Method: filters.PCA, Parts: parts})
	learn("FastICA of these samples", filters.FitOptions{Parts: parts})
	if motion {
		learn("orthonormal, then FastICA", filters.FitOptions{Base: filters.Orthonormal()})
	}
	return ctx.Err()
}

func (l *lineup) add(name string, bank *filters.Bank, err error) {
	if err != nil {
		note := fmt.Sprintf("%s is left out: %v.", name, err)
		fmt.Fprintln(os.Stderr, note)
		l.notes = append(l.notes, note)
	} else if !slices.ContainsFunc(l.banks, func(e bankreport.Entry) bool { return e.Bank.ID() == bank.ID() }) {
		l.banks = append(l.banks, bankreport.Entry{Name: name, Bank: bank})
	}
}
