package main

import (
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/kinesix/kinesix/cmd/gabor/internal/gaborreport"
	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/filters/patch"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
	"github.com/kinesix/kinesix/internal/file/npy"
)

type energyCommand struct {
	Filters string    `arg:"" help:"A .npy file of shape (count, size, size)."`
	Image   string    `arg:"" help:"A picture, or a video for its first frame."`
	Out     string    `required:"" short:"o" placeholder:"FILE" help:"A .png to look at, or a .npy of shape (filters, height, width)."`
	Filter  []int     `placeholder:"N" help:"The filters' numbers, from 0. The default is a Gabor and the clearest double-Gabor."`
	View    viewFlags `embed:""`
}

func (*energyCommand) Help() string {
	return `Examples:

  gabor energy centred.npy photo.jpg --out energy.png
  gabor energy centred.npy photo.jpg --filter 12,140 --crop 600,400,230,230 --out energy.png`
}

// Validate is called by kong.
func (c *energyCommand) Validate() error {
	const mostPanels = 63
	switch format := c.format(); {
	case c.Out != "" && format != ".png" && format != ".npy":
		return errors.New("--out must end in .png or .npy")
	case format == ".png" && len(c.Filter) > mostPanels:
		return fmt.Errorf("a .png holds at most %d filters; write a .npy instead", mostPanels)
	}
	return nil
}

func (c *energyCommand) format() string { return strings.ToLower(filepath.Ext(c.Out)) }

func (c *energyCommand) Run(ctx context.Context) error {
	if err := atomicfile.Check(c.Out, c.Filters, c.Image); err != nil {
		return err
	}
	filters, err := c.chosen(ctx)
	if err != nil {
		return err
	}
	picture, err := c.View.read(ctx, c.Image, filters.Size)
	if err != nil {
		return err
	}
	if c.format() == ".npy" {
		return c.writeArray(ctx, filters, picture)
	}
	return atomicfile.Write(c.Out, nil, func(w io.Writer) error {
		return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, gaborreport.EnergySheet(picture, filters))
	})
}

func (c *energyCommand) chosen(ctx context.Context) (gabor.Filters, error) {
	if len(c.Filter) == 0 {
		filters, fits, err := loadAndFit(ctx, c.Filters)
		if err != nil {
			return filters, err
		}
		pair := gaborreport.Pair(fits, filters.Size)
		fmt.Fprintf(os.Stderr, "using filters %v\n", pair)
		return filters.Pick(pair...), nil
	}
	filters, err := gabor.Load(c.Filters)
	if err != nil {
		return filters, err
	}
	for _, i := range c.Filter {
		if i < 0 || i >= filters.Len() {
			return filters, cli.Usagef("there is no filter %d: %s has 0 to %d", i, c.Filters, filters.Len()-1)
		}
	}
	return filters.Pick(c.Filter...), nil
}

func (c *energyCommand) writeArray(ctx context.Context, filters gabor.Filters, picture *patch.Image) error {
	w, err := npy.Create(c.Out, nil, picture.Height-filters.Size+1, picture.Width-filters.Size+1)
	if err != nil {
		return err
	}
	defer w.Discard()
	for i := range filters.Len() {
		if ctx.Err() != nil {
			return errInterrupted
		}
		energy, _, _ := filters.Energy(i, picture)
		if err := w.Write(energy); err != nil {
			return err
		}
	}
	return w.Commit()
}
