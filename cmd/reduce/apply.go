package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/app/results"
)

type applyCommand struct {
	Bank     string `placeholder:"NAME|FILE" help:"orthonormal, laguerre, ica, mean or a bank file. Without one, the features stay as they are."`
	Out      string `default:"-" placeholder:"FILE|DIR/" help:"A .jsonl, .csv, .parquet or .npy file; DIR/ for one file per source. Default: standard output."`
	Format   string `enum:",jsonl,csv,parquet" default:"" placeholder:"NAME" help:"jsonl, csv or parquet, for a folder or standard output."`
	Channels bool   `help:"Keep the 24 channels in the output."`

	Rows   results.Rows `embed:""`
	inputs `embed:""`
}

func (*applyCommand) Help() string {
	return `With --bank, it gives the numbers that ingest --bank would, from saved channels and without decoding the video again. A table of your own, or a .npy output, gives a row of features for each sample and nothing else.

Examples:

  reduce apply channels.jsonl --bank mine.json --out features.parquet
  reduce apply table.npy --bank laguerre --out features.npy
  reduce apply features.jsonl --every 1.5 --out series.csv`
}

// Validate is called by kong.
func (c *applyCommand) Validate() error {
	if results.IsNPY(c.Out) && (c.Rows.Series() || c.Bank == "") {
		return errors.New("a .npy output holds a bank's features for each sample, so it needs --bank, and takes no --rows frames or --every")
	}
	return nil
}

func (c *applyCommand) Run(ctx context.Context) (err error) {
	a := &applier{applyCommand: c}
	if c.Bank != "" {
		if a.choice, err = chooseBank(c.Bank); err != nil {
			return err
		}
		a.group, a.suitsMessages = results.GroupOf(a.choice.any.Inputs())
	}
	if err := c.list(); err != nil {
		return err
	}
	a.options = results.Options{Format: c.Format, Rows: c.Rows, Inputs: append(c.Paths, c.Bank)}
	defer a.discard()
	if err := c.read(ctx, results.Handler{
		Want: a.group, Means: c.Rows.Series(), Rows: a.table, Message: func(m *feed.Message) error { return a.message(ctx, m) },
	}); err != nil {
		return err
	}
	return a.commit()
}

// applier opens its output once the input has shown whether it holds messages or a bare table.
type applier struct {
	*applyCommand
	choice        *bankChoice // nil without --bank
	group         results.Group
	suitsMessages bool
	options       results.Options

	sink     *results.Sink
	matrix   results.Matrix
	features []float32
	samples  int64
}

var errMixedInputs = errors.New("bare tables and ingest's output can share only a .npy output")

func (a *applier) table(width int, values []float32) error {
	if a.choice == nil || a.Rows.Series() {
		return cli.Usagef("a bare table has no frames, so it needs --bank, and takes no --rows frames or --every")
	}
	bank := a.choice.any
	if width != bank.Inputs() {
		return fmt.Errorf("its rows have %d columns, but bank %s takes %d", width, bank.Name(), bank.Inputs())
	}
	if a.sink != nil {
		return errMixedInputs
	}
	a.features = a.features[:0]
	for row := range slices.Chunk(values, width) {
		if _, err := a.reduce(bank, row); err != nil {
			return err
		}
	}
	return a.writeFeatures(bank)
}

// reduce appends one sample's features, and returns them.
func (a *applier) reduce(bank *filters.Bank, values []float32) ([]float32, error) {
	a.samples++
	start := len(a.features)
	a.features = slices.Grow(a.features, bank.Outputs())[:start+bank.Outputs()]
	bank.Apply(a.features[start:], values)
	if !finite(a.features[start:]) {
		return nil, fmt.Errorf("sample %d holds NaN or infinity", a.samples)
	}
	return a.features[start:], nil
}

func (a *applier) writeFeatures(bank *filters.Bank) error {
	if a.matrix == nil {
		matrix, err := results.OpenMatrix(a.Out, bank.Outputs(), a.options)
		if err != nil {
			return err
		}
		a.matrix = matrix
	}
	return a.matrix.Write(a.features)
}

// rebank replaces the features of m.
func (a *applier) rebank(m *feed.Message) error {
	bank, err := a.choice.forModel(m.Model)
	if err != nil {
		return err
	}
	if !a.suitsMessages {
		return fmt.Errorf("bank %s takes %d inputs, not the %d motion or %d colour channels", bank.Name(), bank.Inputs(), filters.Channels, results.ColourChannels)
	}
	m.Bank, a.features = bank.ID(), a.features[:0]
	m.HasChannels = m.HasChannels && a.Channels
	for i := range m.Samples {
		s := &m.Samples[i]
		values, err := valuesOf(m, s, a.group, bank.Inputs())
		if err != nil {
			return err
		}
		if s.Features, err = a.reduce(bank, values); err != nil {
			return err
		}
		if !a.Channels {
			s.Channels = nil
		}
	}
	return nil
}

func (a *applier) message(ctx context.Context, m *feed.Message) (err error) {
	if a.choice == nil {
		a.samples += int64(len(m.Samples))
	} else if err := a.rebank(m); err != nil {
		return err
	}
	switch {
	case results.IsNPY(a.Out):
		return a.writeFeatures(a.choice.any)
	case a.matrix != nil:
		return errMixedInputs
	case a.sink == nil:
		if a.sink, err = results.Open(a.Out, a.options); err != nil {
			return err
		}
	}
	return a.sink.Write(ctx, m)
}

func (a *applier) commit() error {
	switch {
	case a.samples == 0 && (a.sink == nil || !a.Rows.Series()):
		return errNoSamples
	case a.sink != nil:
		return a.sink.Close()
	default:
		return a.matrix.Commit()
	}
}

func (a *applier) discard() {
	if a.sink != nil {
		a.sink.Discard()
	}
	if a.matrix != nil {
		a.matrix.Discard()
	}
}
