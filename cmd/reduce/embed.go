package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kinesix/kinesix/internal/app/results"
	"github.com/kinesix/kinesix/recognition"
)

type embedCommand struct {
	Out    string           `required:"" placeholder:"FILE" help:"A .parquet or .csv table, or a .npy array, whose paths and times go to FILE.rows.csv beside it."`
	Window results.Interval `placeholder:"SECONDS" help:"A vector for each stretch of this many seconds. Default: for each clip."`

	inputs `embed:""`
}

func (*embedCommand) Help() string {
	return `The vectors are those that reduce train learns from. They use a shipped vocabulary, so those of different runs can be compared.

Examples:

  reduce embed features.parquet --out vectors.npy
  reduce embed features.parquet --window 2 --out vectors.parquet`
}

func (c *embedCommand) Run(ctx context.Context) error {
	if err := c.list(); err != nil {
		return err
	}
	out := &vectorFile{target: c.Out, options: results.Options{Inputs: c.Paths}}
	// The width is not known yet, but a bad target should not have to wait for the input.
	err := out.open()
	out.discard()
	if err != nil {
		return err
	}
	defer out.discard()

	var first *recognition.Stretch
	count := 0
	if err := c.eachStretch(ctx, &recognition.Embedder{Window: time.Duration(c.Window).Seconds()}, func(s *recognition.Stretch) error {
		if s.Vector == nil {
			noticeNoSamples(s, "vector")
			return nil
		}
		first, count = cmp.Or(first, s), count+1
		if err := first.Features.Matches(s.Features, "those of "+first.Name()); err != nil {
			return fmt.Errorf("%s: %w", s.Name(), err)
		}
		return out.write(s)
	}); err != nil {
		return err
	}
	if first == nil {
		return errNoSamples
	}
	if err := out.commit(); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%s: %d vectors of %d numbers\n", c.Out, count, len(first.Vector))
	return nil
}

// vectorFile is a table of stretches with their vectors, or an array beside a table of the stretches.
type vectorFile struct {
	target  string
	options results.Options

	stretch recognition.Stretch
	vector  []float32
	rows    *results.Table
	array   results.Matrix // nil unless the target is .npy
}

func (v *vectorFile) open() error {
	target, columns := v.target, stretchColumns(&v.stretch)
	if results.IsNPY(target) {
		array, err := results.OpenMatrix(target, max(len(v.vector), 1), v.options)
		if err != nil {
			return err
		}
		v.array, target = array, strings.TrimSuffix(target, filepath.Ext(target))+".rows.csv"
	} else {
		columns = append(columns, results.Group("vector").Columns(v.vector)...)
	}
	var err error
	v.rows, err = results.CreateTable(target, columns, v.options)
	return err
}

func (v *vectorFile) write(s *recognition.Stretch) error {
	if v.rows == nil {
		v.vector = make([]float32, len(s.Vector))
		if err := v.open(); err != nil {
			return err
		}
	}
	v.stretch = *s
	copy(v.vector, s.Vector)
	if v.array != nil {
		if err := v.array.Write(v.vector); err != nil {
			return err
		}
	}
	return v.rows.WriteRow()
}

func (v *vectorFile) commit() error {
	if v.array != nil {
		if err := v.array.Commit(); err != nil {
			return err
		}
	}
	return v.rows.Commit()
}

func (v *vectorFile) discard() {
	if v.array != nil {
		v.array.Discard()
	}
	if v.rows != nil {
		v.rows.Discard()
	}
	v.array, v.rows = nil, nil
}
