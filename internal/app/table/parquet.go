package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// Parquet reads a Parquet file that has no nested columns.
type Parquet struct {
	file    *parquet.File
	rows    *parquet.GenericReader[any]
	names   []string
	columns []int // in the file, of each name
	numbers []func(parquet.Value) float64
	batch   []parquet.Row
	pending []parquet.Row // the current row comes first
	number  int64
}

// NewParquet opens a file of the given size.
func NewParquet(r io.ReaderAt, size int64) (*Parquet, error) {
	file, err := parquet.OpenFile(r, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	p := &Parquet{file: file, batch: make([]parquet.Row, 256)}
	for i, field := range file.Schema().Fields() {
		if !field.Leaf() || field.Repeated() {
			return nil, fmt.Errorf("column %q holds lists or records, not single values", field.Name())
		}
		if name := strings.TrimSpace(field.Name()); !isIndexName(name) {
			p.names, p.columns, p.numbers = append(p.names, name), append(p.columns, i), append(p.numbers, numberReader(field.Type()))
		}
	}
	p.rows = parquet.NewGenericReader[any](file)
	return p, nil
}

// Metadata returns the value of one of the file's keys, or "".
func (p *Parquet) Metadata(key string) string {
	value, _ := p.file.Lookup(key)
	return value
}

// Columns implements Reader.
func (p *Parquet) Columns() []string { return p.names }

// Next implements Reader.
func (p *Parquet) Next() error {
	p.number++
	if len(p.pending) > 1 {
		p.pending = p.pending[1:]
		return nil
	}
	n, err := p.rows.ReadRows(p.batch)
	p.pending = p.batch[:n]
	if slices.ContainsFunc(p.pending, func(row parquet.Row) bool { return len(row) != len(p.file.Schema().Fields()) }) {
		return fmt.Errorf("the file is damaged: from row %d on, its columns differ in length", p.number)
	}
	if n > 0 && errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Number implements Reader.
func (p *Parquet) Number(column int) (float64, error) {
	v := math.NaN()
	if cell := &p.pending[0][p.columns[column]]; cell.Kind() == parquet.Float { // most cells
		v = float64(cell.Float())
	} else if !cell.IsNull() {
		v = p.numbers[column](*cell)
	}
	if !usable(v) {
		return 0, cellError(p.number, p.columns[column]+1, p.names[column], p.Text(column), notFinite)
	}
	return v, nil
}

// Empty implements Reader.
func (p *Parquet) Empty(column int) bool {
	cell := &p.pending[0][p.columns[column]]
	return cell.IsNull() || cell.Kind() == parquet.Float && math.IsNaN(float64(cell.Float())) || cell.Kind() == parquet.Double && math.IsNaN(cell.Double())
}

// Text implements Reader. It gives a timestamp in RFC 3339.
func (p *Parquet) Text(column int) string {
	cell := p.pending[0][p.columns[column]]
	if cell.IsNull() {
		return ""
	}
	if cell.Kind() == parquet.ByteArray {
		return cell.String()
	}
	if kind := p.file.Schema().Fields()[p.columns[column]].Type().LogicalType(); kind != nil {
		if stamp, ok := kind.Value.(*format.TimestampType); ok && stamp.Unit.Value != nil {
			return time.Unix(0, cell.Int64()*int64(stamp.Unit.Value.Duration())).UTC().Format(time.RFC3339Nano)
		}
	}
	return cell.String()
}
