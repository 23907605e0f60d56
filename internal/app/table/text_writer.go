package table

import (
	"io"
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
}

// NewCSVWriter returns a Writer that passes each row to w at once.
func NewCSVWriter(w io.Writer, columns []Column) Writer {
	header := make([]Column, len(columns))
	for i := range columns {
		header[i].Value = &columns[i].Name
	}
	return &csvWriter{w, columns, appendRow(nil, header)}
}

func (c *csvWriter) WriteRow() error {
	c.text = appendRow(c.text, c.columns)
	return c.flush()
}

func (c *csvWriter) Close(map[string]string) error { return c.flush() }

func (c *csvWriter) flush() error {
	_, err := c.w.Write(c.text)
	c.text = c.text[:0]
	return err
}

func appendRow(row []byte, columns []Column) []byte {
	for _, column := range columns {
		row = append(appendCell(row, column.Value), ',')
	}
	return append(row[:len(row)-1], '\n')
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
	text := guarded(*value.(*string))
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
