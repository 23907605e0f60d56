package results

import (
	"fmt"
	"slices"

	"github.com/kinesix/kinesix/internal/app/table"
	"github.com/kinesix/kinesix/internal/file/npy"
)

// Table writes rows that are not messages, such as events or labels.
type Table struct {
	*destination
	rows table.Writer
}

// CreateTable starts a .csv, .parquet or .jsonl file, or, for "-", CSV on standard
// output. Of the options it uses Format and Inputs. Defer Discard.
func CreateTable(target string, columns []table.Column, options Options) (*Table, error) {
	return createTable(target, options, func(string) []table.Column { return columns })
}

func createTable(target string, options Options, columns func(format string) []table.Column) (*Table, error) {
	if IsFolder(target) {
		return nil, fmt.Errorf("%w: this result is one file, and %s is a folder", ErrFormat, target)
	}
	format, err := chooseFormat(target, options.Format, "csv")
	if err != nil {
		return nil, err
	}
	to, err := newDestination(target, options.Inputs)
	if err != nil {
		return nil, err
	}
	return &Table{to, tableWriters[format](to.buffer, columns(format))}, nil
}

// WriteRow writes the values that the columns' variables have now.
func (t *Table) WriteRow() error { return t.rows.WriteRow() }

// Flush lets a reader of standard output have the rows so far.
func (t *Table) Flush() error { return t.buffer.Flush() }

// Commit puts the file in place.
func (t *Table) Commit() error {
	if err := t.rows.Close(nil); err != nil {
		return err
	}
	return t.commit()
}

// Matrix writes rows of features that belong to no frame.
type Matrix interface {
	// Write takes whole rows.
	Write(values []float32) error
	// Commit puts the file in place.
	Commit() error
	// Discard removes the file, unless it was committed.
	Discard()
}

// OpenMatrix starts a .npy file, or a table as CreateTable does.
func OpenMatrix(target string, width int, options Options) (Matrix, error) {
	if IsNPY(target) {
		return npy.Create(target, options.Inputs, width)
	}
	row := make([]float32, width)
	rows, err := createTable(target, options, func(format string) []table.Column {
		if format == "jsonl" { // one list, as a sample's features are
			return []table.Column{{Name: string(Features), Value: row}}
		}
		return Features.Columns(row)
	})
	return matrix{rows, row}, err
}

type matrix struct {
	*Table
	row []float32
}

func (m matrix) Write(values []float32) error {
	for row := range slices.Chunk(values, len(m.row)) {
		copy(m.row, row)
		if err := m.WriteRow(); err != nil {
			return err
		}
	}
	return nil
}
