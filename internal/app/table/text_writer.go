package table

import (
	"io"
	"math"
	"strconv"
	"strings"
	"time"
)

// timeFormat has a fixed width, because pandas takes a column's format from its first row.
const timeFormat = "2006-01-02T15:04:05.000000Z07:00"

// formulaStarts are the characters that make a spreadsheet run a cell, and the guard against that.
const formulaStarts = "=+-@\t\r'"

// csvWriter appends to one buffer, where encoding/csv would need a string for every number.
type csvWriter struct {
	w       io.Writer
	columns []Column
	text    []byte // not yet written: the header, at first
	last    []formatted
}

// formatted is a column's latest float32, which the rows of one frame mostly repeat.
type formatted struct {
	bits uint32
	text []byte
}

// NewCSVWriter returns a Writer that passes each row to w at once.
func NewCSVWriter(w io.Writer, columns []Column) Writer {
	c := &csvWriter{w: w, columns: columns, last: make([]formatted, len(columns))}
	for _, column := range columns {
		c.text = append(appendCell(c.text, &column.Name), ',')
	}
	c.text[len(c.text)-1] = '\n'
	return c
}

func (c *csvWriter) WriteRow() error {
	for i, column := range c.columns {
		v, isFloat := column.Value.(*float32)
		if !isFloat {
			c.text = append(appendCell(c.text, column.Value), ',')
			continue
		}
		last := &c.last[i]
		if bits := math.Float32bits(*v); bits != last.bits || last.text == nil {
			last.bits, last.text = bits, append(appendCell(last.text[:0], v), ',')
		}
		c.text = append(c.text, last.text...)
	}
	c.text[len(c.text)-1] = '\n'
	return c.flush()
}

func (c *csvWriter) Close(map[string]string) error { return c.flush() }

func (c *csvWriter) flush() error {
	_, err := c.w.Write(c.text)
	c.text = c.text[:0]
	return err
}

func appendCell(row []byte, value any) []byte {
	if isEmpty(value) {
		return row
	}
	switch v := value.(type) {
	case *float32:
		return strconv.AppendFloat(row, float64(*v), 'g', -1, 32)
	case *float64:
		return strconv.AppendFloat(row, *v, 'f', -1, 64)
	case *time.Time:
		return v.UTC().AppendFormat(row, timeFormat)
	case *int:
		return strconv.AppendInt(row, int64(*v), 10)
	case *Int32:
		return strconv.AppendInt(row, int64(*v), 10)
	}
	text := guarded(strings.ToValidUTF8(*value.(*string), "\uFFFD"))
	if strings.ContainsAny(text, ",\"\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(row, text...)
}

func guarded(text string) string {
	if text != "" && strings.IndexByte(formulaStarts, text[0]) >= 0 {
		return "'" + text
	}
	return text
}

func unguarded(cell string) string {
	if text, found := strings.CutPrefix(cell, "'"); found && guarded(text) == cell {
		return text
	}
	return cell
}
