package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/internal/app/cli"
)

type fitCommand struct {
	Filters string `arg:"" help:"A .npy file of shape (count, size, size)."`
	Out     string `short:"o" default:"-" placeholder:"FITS.csv" help:"Where to put the table. The default is standard output."`
}

func (*fitCommand) Help() string {
	return `A row for each filter gives its class (gabor, double-gabor or none), the paper's label, and the adjusted R² and parameters of both fits.

Example:

  gabor fit centred.npy --out fits.csv`
}

func (c *fitCommand) Run(ctx context.Context) error {
	return cli.WriteOut(c.Out, []string{c.Filters}, func(w io.Writer) error {
		_, fits, err := loadAndFit(ctx, c.Filters)
		if err != nil {
			return err
		}
		class, paper := map[gabor.Class]int{}, map[gabor.Class]int{}
		for _, fit := range fits {
			class[fit.Class]++
			paper[fit.Paper]++
		}
		fmt.Fprintf(os.Stderr, "%d filters: %d gabor, %d double-gabor, %d none (by the paper's rule: %d, %d, %d)\n", len(fits),
			class[gabor.Gabor], class[gabor.DoubleGabor], class[gabor.None], paper[gabor.Gabor], paper[gabor.DoubleGabor], paper[gabor.None])
		return writeFits(w, fits)
	})
}

func loadAndFit(ctx context.Context, path string) (gabor.Filters, []gabor.Fit, error) {
	filters, err := gabor.Load(path)
	if err != nil {
		return filters, nil, err
	}
	fits, err := filters.Fit(ctx)
	if err != nil {
		err = errInterrupted
	}
	return filters, fits, err
}

func writeFits(w io.Writer, fits []gabor.Fit) error {
	const gaborColumns = 9
	names := strings.Fields("r2 a x0 y0 theta gamma_x gamma_y kx phi_x ky phi_y")
	values := func(m gabor.Model) []float64 {
		return []float64{m.R2, m.A, m.X, m.Y, m.Theta, m.GammaX, m.GammaY, m.KX, m.PhiX, m.KY, m.PhiY}
	}
	header := []string{"filter", "class", "paper_class"}
	for _, name := range names[:gaborColumns] {
		header = append(header, "gabor_"+name)
	}
	for _, name := range names {
		header = append(header, "double_"+name)
	}
	rows := [][]string{header}
	for i, fit := range fits {
		row := []string{strconv.Itoa(i), string(fit.Class), string(fit.Paper)}
		for _, v := range append(values(fit.Gabor)[:gaborColumns], values(fit.Double)...) {
			row = append(row, strconv.FormatFloat(v, 'g', -1, 64))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}
