package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/app/results"
	"github.com/kinesix/kinesix/internal/kernel/dense"
)

type deriveCommand struct {
	Out         string `default:"-" placeholder:"BANK.json" help:"The bank file. Default: standard output."`
	Degree      int    `xor:"degree" placeholder:"N" help:"The highest Laguerre polynomial, 1 to 5. Default: 3, as in the printed bank."`
	Seed        uint64 `xor:"seed" placeholder:"N" help:"Start from random profiles, which leads to another solution."`
	GramSchmidt string `xor:"degree,seed" placeholder:"NAME|FILE" help:"Instead, orthonormalise this bank, or a .csv or .npy table of weights with a column per filter."`
}

func (*deriveCommand) Help() string {
	return `Follows the motion paper: Laguerre polynomials over the scales, fixed symmetries between the directions, and conjugate gradient with Powell's restarts.

Examples:

  reduce derive --out derived.json
  reduce derive --gram-schmidt mine.csv --out orthonormal-mine.json`
}

func (c *deriveCommand) Run(ctx context.Context) error {
	if c.Degree < 0 || c.Degree >= filters.Scales {
		return cli.Usagef("--degree must be from 1 to %d", filters.Scales-1)
	}
	return cli.WriteOut(c.Out, []string{c.GramSchmidt}, func(w io.Writer) error {
		bank, before, err := c.derive(ctx)
		if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "The largest normalised product of two filters is %.2g; in %s it is %.2g.\n", bank.Overlap(), before.Name(), before.Overlap())
		return bank.Write(w)
	})
}

// derive also returns the bank to compare with.
func (c *deriveCommand) derive(ctx context.Context) (bank, before *filters.Bank, err error) {
	switch {
	case c.GramSchmidt == "":
		bank, err = filters.Derive(filters.DeriveOptions{Degree: c.Degree, Seed: c.Seed})
		return bank, filters.Laguerre(), err
	case results.FormatOf(c.GramSchmidt) != "" || results.IsNPY(c.GramSchmidt):
		before, err = readWeights(ctx, c.GramSchmidt)
	default:
		before, err = filters.Find(c.GramSchmidt, "")
		err = cli.Usage(err)
	}
	if err != nil {
		return nil, nil, err
	}
	bank, err = before.GramSchmidt()
	return bank, before, err
}

func readWeights(ctx context.Context, path string) (*filters.Bank, error) {
	errShape := fmt.Errorf("a table of weights has a column per filter and a row per input, at most %d", filters.MaxInputs)
	var weights []float64
	var outputs int
	err := results.Read(ctx, path, results.Handler{
		Want:    results.Features,
		Message: func(*feed.Message) error { return errShape },
		Rows: func(width int, values []float32) error {
			weights = append(weights, dense.Convert[float64](values)...)
			if outputs = width; len(weights) > filters.MaxInputs*width {
				return errShape
			}
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	if len(weights) == 0 || len(weights) < outputs*outputs {
		return nil, fmt.Errorf("%s has fewer rows than columns: %w", path, errShape)
	}
	return filters.New(filepath.Base(path), nil, mat.NewDense(len(weights)/outputs, outputs, weights), filters.Origin{})
}
