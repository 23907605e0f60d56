package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// headBytes is how much of the text decides its layout. It holds several rows of
// the widest table that can be fitted.
const headBytes = 256 << 10

// typedColumns is the widest table whose rows may end early, as people type them. In a
// wider one, a short row has been cut off.
const typedColumns = 8

type textReader struct {
	layout
	records *csv.Reader
	record  []string
	line    int
}

// NewText reads UTF-8, or UTF-16 with a byte-order mark. It works out the delimiter,
// the decimal mark and where the numbers start, and leaves out a row index. Its
// errors number the rows as a text editor does the lines.
//
// If a row has all the given names, it is the header, and the columns may hold text or
// be empty. Otherwise the table must be one of numbers.
func NewText(r io.Reader, names ...string) (Reader, error) {
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return nil, errors.New("not a text table, .npy, .parquet or JSON Lines")
	}
	r = text
	if bytes.IndexByte(head, '\n') < 0 { // Excel for Mac ends its lines with CR alone
		newlines := runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		})
		head, r = newlines.Bytes(head), transform.NewReader(text, newlines)
	}
	if err == nil {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	l, found := findNamed(head, names)
	if !found {
		if l, err = detect(head); err != nil {
			return nil, err
		}
	}
	return &textReader{layout: l, records: newRecords(r, l.delimiter)}, nil
}

func newRecords(r io.Reader, delimiter rune) *csv.Reader {
	records := csv.NewReader(r)
	records.Comma, records.FieldsPerRecord, records.LazyQuotes, records.ReuseRecord = delimiter, -1, true, true
	records.TrimLeadingSpace = delimiter != '\t'
	return records
}

// nextRecord returns the next record that is not blank, trimmed of spaces, with its line.
func nextRecord(records *csv.Reader) (record []string, line int, err error) {
	for len(filled(record)) == 0 {
		if record, err = records.Read(); err != nil {
			return nil, 0, err
		}
		for i, cell := range record {
			record[i] = strings.TrimSpace(cell)
		}
	}
	line, _ = records.FieldPos(0)
	return record, line, nil
}

// filled leaves off the empty cells at a record's end.
func filled(record []string) []string {
	for len(record) > 0 && record[len(record)-1] == "" {
		record = record[:len(record)-1]
	}
	return record
}

func isComment(record []string) bool {
	return strings.HasPrefix(record[0], "#") && !isMissing(record[0])
}

// isMissing recognises what R, pandas and spreadsheets write in place of a number.
func isMissing(cell string) bool {
	return slices.Contains([]string{"NA", "N/A", "<NA>", "NULL", "NONE", "#N/A", "#NAME?"}, strings.ToUpper(cell)) ||
		strings.HasPrefix(cell, "#") && strings.HasSuffix(cell, "!")
}

func (t *textReader) Columns() []string { return t.names }

func (t *textReader) Next() (err error) {
	for {
		if t.record, t.line, err = nextRecord(t.records); err != nil {
			return err
		}
		cells, width := filled(t.record), t.skip+len(t.names)
		if t.line < t.firstLine || t.passesOver(cells) {
			continue
		}
		if t.hasText && width <= typedColumns {
			t.record = append(t.record, make([]string, width)...)
		}
		if len(cells) > width || len(t.record) < width {
			return fmt.Errorf("row %d has %d columns, but the table has %d", t.line, len(cells), width)
		}
		return nil
	}
}

// passesOver recognises a comment, and the header again, as in files joined end to end.
// A header of numbers looks just like a sample, and a text that starts with # like a comment.
func (t *textReader) passesOver(record []string) bool {
	return isComment(record) && (!t.hasText || len(record) == 1) || slices.Equal(record, t.header) && !(row{cells: record}).isWhole()
}

func (t *textReader) Empty(column int) bool {
	cell := t.record[t.skip+column]
	return cell == "" || cell[len(cell)-1] > '9' && (isMissing(cell) || strings.EqualFold(cell, "nan"))
}

func (t *textReader) Text(column int) string { return unguarded(t.record[t.skip+column]) }

func (t *textReader) Number(column int) (float64, error) {
	cell, fault := t.Text(column), notFinite
	v, ok := parseNumber(cell, t.decimalComma)
	if ok && usable(v) {
		return v, nil
	}
	if _, other := parseNumber(cell, !t.decimalComma); other && !ok {
		fault = "has another decimal mark than the rest of the table, or a thousands separator"
	}
	return 0, cellError(int64(t.line), t.skip+column+1, t.names[column], cell, fault)
}

func parseNumber(cell string, decimalComma bool) (float64, bool) {
	if decimalComma {
		if strings.Contains(cell, ".") {
			return 0, false
		}
		cell = strings.Replace(cell, ",", ".", 1)
	}
	if digits, found := strings.CutPrefix(cell, "−"); found {
		cell = "-" + digits
	}
	v, err := strconv.ParseFloat(cell, 64)
	return v, err == nil
}
