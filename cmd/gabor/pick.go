package main

import (
	"context"
	"fmt"
	"os"

	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/filters/texture"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

type pickCommand struct {
	Filters string `arg:"" help:"A .npy file of shape (count, size, size)."`
	Out     string `required:"" short:"o" placeholder:"BANK.npy" help:"Where to put the bank."`
	Gabors  int    `default:"8" help:"How many Gabor filters to take."`
	Doubles int    `default:"8" help:"How many double-Gabor filters to take."`
	Size    int    `default:"15" help:"The side to cut them to, about their centres."`
}

func (*pickCommand) Help() string {
	return `Takes well-fitted filters whose spectra differ most, the Gabors first.

Example:

  gabor pick centred.npy --out bank.npy
  ingest clip.mp4 --texture-bank bank.npy --out features.csv`
}

// Validate is called by kong.
func (c *pickCommand) Validate() error {
	switch {
	case min(c.Gabors, c.Doubles) < 0 || max(c.Gabors, c.Doubles) < 1 || c.Gabors > texture.MaxFilters-c.Doubles:
		return fmt.Errorf("--gabors and --doubles must add up to between 1 and %d", texture.MaxFilters)
	case c.Size < gabor.MinSize || c.Size > texture.MaxSize:
		return fmt.Errorf("--size must be from %d to %d", gabor.MinSize, texture.MaxSize)
	}
	return nil
}

func (c *pickCommand) Run(ctx context.Context) error {
	if err := atomicfile.Check(c.Out, c.Filters); err != nil {
		return err
	}
	filters, fits, err := loadAndFit(ctx, c.Filters)
	if err != nil {
		return err
	}
	bank, gabors := filters.Varied(fits, gabor.Gabor, c.Gabors, c.Size)
	rest, doubles := filters.Varied(fits, gabor.DoubleGabor, c.Doubles, c.Size)
	if len(gabors) < c.Gabors || len(doubles) < c.Doubles {
		return fmt.Errorf("%s has enough well-fitted filters, clear of its edges and within --size, only for --gabors %d --doubles %d", c.Filters, len(gabors), len(doubles))
	}
	fmt.Fprintf(os.Stderr, "took Gabors %v and double-Gabors %v\n", gabors, doubles)
	bank.Values = append(bank.Values, rest.Values...)
	return bank.Save(c.Out)
}
