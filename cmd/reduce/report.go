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
		var report bankreport.Report
		if len(c.Paths) > 0 || c.namesNATS() {
			if report.Samples, err = c.collect(ctx, &c.inputs); err != nil {
				return err
			}
		}
		if err := c.addBanks(ctx, &report, chosen); err != nil {
			return err
		}
		return report.Write(w)
	})
}

// addBanks fails if one of the user's banks does not suit the samples. Any other
// that does not is left out with a note.
func (c *reportCommand) addBanks(ctx context.Context, report *bankreport.Report, chosen []*bankChoice) error {
	model, motion := "", true
	if report.Samples != nil {
		model, motion = report.Samples.Model, report.Samples.Inputs() == filters.Channels
	}
	for _, choice := range chosen {
		bank, err := choice.forModel(model)
		if err != nil {
			return err
		}
		report.Add(bank.Name(), bank)
	}
	offer := func(name string, bank *filters.Bank, err error) {
		if err == nil {
			report.Add(name, bank)
			return
		}
		note := fmt.Sprintf("%s is left out: %v.", name, err)
		fmt.Fprintln(os.Stderr, note)
		report.Notes = append(report.Notes, note)
	}
	if motion {
		for _, name := range []string{"orthonormal", "laguerre", "mean", "ica"} {
			bank, err := filters.Load(name, model)
			offer(name, bank, err)
		}
	}
	if report.Samples == nil {
		return nil
	}
	learn := func(name string, options filters.FitOptions) {
		bank, err := filters.Fit(ctx, report.Samples, options)
		offer(name, bank, err)
	}
	learn("PCA of these samples", filters.FitOptions{Method: filters.PCA, Parts: c.parts()})
	learn("FastICA of these samples", filters.FitOptions{Parts: c.parts()})
	if motion {
		learn("orthonormal, then FastICA", filters.FitOptions{Base: filters.Orthonormal()})
	}
	return ctx.Err()
}
