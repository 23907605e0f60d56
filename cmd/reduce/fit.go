package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/internal/app/cli"
)

type fitCommand struct {
	Out        string         `required:"" placeholder:"BANK.json" help:"The bank file, or - for standard output."`
	Method     filters.Method `enum:"fastica,infomax,pca" default:"fastica" help:"fastica, infomax or pca. Both ICA methods start with PCA."`
	Components *int           `xor:"size" placeholder:"N" help:"The number of outputs. Default: 6, or 2 of each kind with --colour."`
	Variance   *float64       `xor:"size" placeholder:"SHARE" help:"Instead, as many outputs as keep this share of the variance, such as 0.9."`
	Base       string         `placeholder:"NAME|FILE" help:"Reduce with this bank first, as in the paper's \"orthonormal, then ICA\"."`

	Scheme       string           `group:"ICA" enum:"symmetric,deflation" default:"symmetric" help:"FastICA finds all components at once (symmetric) or one by one (deflation)."`
	Contrast     ica.Contrast     `group:"ICA" enum:"logcosh,exp,cube" default:"logcosh" help:"FastICA's contrast: logcosh, exp or cube."`
	Solver       ica.Solver       `group:"ICA" enum:"natural,lbfgs" default:"natural" help:"Infomax by the natural gradient, or by lbfgs."`
	Nonlinearity ica.Nonlinearity `group:"ICA" enum:"logistic,tanh" default:"logistic" help:"Infomax's nonlinearity: logistic or tanh."`
	Tolerance    float64          `group:"ICA" placeholder:"X" help:"When to stop. Default: 1e-6 for FastICA, 1e-4 for infomax."`
	Iterations   uint             `group:"ICA" placeholder:"N" help:"When to give up. Default: 500 for each of FastICA's starts, 5000 for infomax."`

	sampling `embed:""`
	inputs   `embed:""`
}

func (*fitCommand) Help() string {
	return `The outputs have unit variance and a fixed order and sign. Input of any length fits in bounded memory.

Examples:

  ingest clips/ --channels --out channels/
  reduce fit channels/ --out mine.json               PCA to six, then FastICA
  ingest clip.mp4 --bank mine.json                   use it
  reduce fit table.npy --method pca --variance 0.9 --out pca.json
  reduce fit --source door --out door.json           from what NATS has stored`
}

func (c *fitCommand) Validate() error {
	switch {
	case c.Components != nil && *c.Components < 1:
		return errors.New("--components must be at least 1")
	case c.Variance != nil && !(*c.Variance > 0 && *c.Variance <= 1):
		return errors.New("--variance is a share above 0 and at most 1, such as 0.9")
	case !(c.Tolerance >= 0 && c.Tolerance < 1):
		return errors.New("--tolerance must be between 0 and 1")
	case c.Colour && c.Base != "":
		return errors.New("--base cannot be used with --colour")
	}
	return nil
}

func (c *fitCommand) Run(ctx context.Context) error {
	if err := c.list(); err != nil {
		return err
	}
	var bank *filters.Bank
	if err := cli.WriteOut(c.Out, append(c.Paths, c.Base), func(w io.Writer) (err error) {
		if bank, err = c.fit(ctx); err != nil {
			return err
		}
		return bank.Write(w)
	}); err != nil {
		return err
	}

	origin := bank.Origin()
	summary := fmt.Sprintf("%d samples, %d inputs to %d outputs, %.1f%% of the variance kept", origin.Samples, bank.Inputs(), bank.Outputs(), 100*origin.VarianceKept)
	if parts := origin.VarianceKeptByPart; c.Colour {
		summary += fmt.Sprintf(" (luminance %.1f%%, red-green %.1f%%, blue-yellow %.1f%%)", 100*parts[0], 100*parts[1], 100*parts[2])
	}
	if c.Method != filters.PCA {
		summary += fmt.Sprintf("; %s converged in %d iterations", c.Method, origin.Iterations)
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", c.Out, summary)
	return nil
}

func (c *fitCommand) fit(ctx context.Context) (_ *filters.Bank, err error) {
	options := filters.FitOptions{
		Method:  c.Method,
		Parts:   c.parts(),
		FastICA: ica.FastICAOptions{Contrast: c.Contrast, Deflation: c.Scheme == "deflation", Tolerance: c.Tolerance, MaxIterations: int(c.Iterations)},
		Infomax: ica.InfomaxOptions{Nonlinearity: c.Nonlinearity, Solver: c.Solver, Tolerance: c.Tolerance, MaxIterations: int(c.Iterations)},
	}
	if c.Components != nil {
		options.Components = *c.Components
	}
	if c.Variance != nil {
		options.Variance = *c.Variance
	}
	var base *bankChoice
	if c.Base != "" {
		if base, err = chooseBank(c.Base); err != nil {
			return nil, err
		}
	}
	samples, err := c.collect(ctx, &c.inputs)
	if err == nil && base != nil {
		options.Base, err = base.forModel(samples.Model)
	}
	if err != nil {
		return nil, err
	}
	bank, err := filters.Fit(ctx, samples, options)
	if err == nil && c.Method != filters.PCA {
		if n := samples.GaussianOutputs(bank); n > 1 {
			fmt.Fprintf(os.Stderr, "reduce: %d outputs look Gaussian in these samples, so ICA's choice among them is chance; --method pca may suit better\n", n)
		}
	}
	return bank, err
}
