package main

import (
	"context"
	"io"
	"path/filepath"

	"github.com/kinesix/kinesix/cmd/gabor/internal/gaborreport"
	"github.com/kinesix/kinesix/filters/patch"
	"github.com/kinesix/kinesix/internal/app/cli"
)

type reportCommand struct {
	Filters []string  `arg:"" help:"One or more .npy files of filters, to set side by side."`
	Out     string    `required:"" short:"o" placeholder:"REPORT.html" help:"Where to put the page."`
	Image   string    `placeholder:"FILE" help:"Also show this picture's energy under two of the first file's filters."`
	View    viewFlags `embed:""`
}

func (*reportCommand) Help() string {
	return `Example:

  gabor report centred.npy random.npy --image photo.jpg --out report.html`
}

func (c *reportCommand) Run(ctx context.Context) error {
	return cli.WriteOut(c.Out, append([]string{c.Image}, c.Filters...), func(w io.Writer) error { return c.write(ctx, w) })
}

func (c *reportCommand) write(ctx context.Context, w io.Writer) (err error) {
	runs, named := make([]gaborreport.Run, len(c.Filters)), map[string]int{}
	for _, path := range c.Filters {
		named[filepath.Base(path)]++
	}
	for i, path := range c.Filters {
		if runs[i].Name = filepath.Base(path); named[runs[i].Name] > 1 {
			runs[i].Name = path
		}
		if runs[i].Filters, runs[i].Fits, err = loadAndFit(ctx, path); err != nil {
			return err
		}
	}
	var picture *patch.Image
	if c.Image != "" {
		if picture, err = c.View.read(ctx, c.Image, runs[0].Filters.Size); err != nil {
			return err
		}
	}
	return gaborreport.Write(w, runs, picture)
}
