package table

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// layout is where a text table's numbers are and how they are written.
type layout struct {
	delimiter    rune
	decimalComma bool
	firstLine    int      // of numbers
	header       []string // as written; nil if there is none
	skip         int      // columns on the left: empty ones, and a row index
	names        []string // of the other columns
	hasText      bool     // it was found by its names, and may have any cells
}

type row struct {
	cells   []string
	line    int
	numbers int
}

// headRows is how many rows decide the layout.
const headRows = 100

const delimiters = "\t;,| "

// findNamed looks for a header that has all the names. It needs no guessing, so the
// cells below may hold anything.
func findNamed(head []byte, names []string) (layout, bool) {
	for _, delimiter := range delimiters {
		rows, _ := splitRows(head, delimiter)
		if at := slices.IndexFunc(rows, func(r row) bool { return Has(r.cells, names...) }); at >= 0 && len(names) > 0 {
			header := rows[at].cells
			l := layout{delimiter: delimiter, firstLine: rows[at].line + 1, header: header, names: header, hasText: true}
			l.decimalComma, _ = decimalMark(rows[at+1:], ';') // a cell with the other mark is refused when it is read
			return l, true
		}
	}
	return layout{}, false
}

// detect lays out a table of numbers.
func detect(head []byte) (l layout, err error) {
	var rows []row
	most := 0
	for _, delimiter := range delimiters {
		if split, numbers := splitRows(head, delimiter); numbers > most {
			l.delimiter, rows, most = delimiter, split, numbers
		}
	}
	// Above wider rows, a lone number is a title, such as a year.
	wide := slices.ContainsFunc(rows, func(r row) bool { return r.isData() && len(r.cells) > 1 })
	first := slices.IndexFunc(rows, func(r row) bool { return r.isData() && wide == (len(r.cells) > 1) })
	if first < 0 {
		return l, errors.New("it holds no rows of numbers")
	}
	width := len(rows[first].cells)
	if first+1 < len(rows) && findHeader(rows[:first], width) == nil && numbersItsColumns(rows[first].cells) {
		if rows[first].isWhole() && slices.ContainsFunc(rows[first+1:], row.isWhole) {
			return l, fmt.Errorf("row %d counts its columns, so it may be a header or a sample: put a header of names above it or in its place", rows[first].line)
		}
		first++
	}
	if l.header = findHeader(rows[:first], width); l.header != nil {
		width = len(l.header)
	}
	l.firstLine = rows[first].line
	data := slices.DeleteFunc(rows[first:], func(r row) bool { return len(r.cells) != width || !r.isData() })
	l.names = make([]string, width)
	copy(l.names, l.header)
	for l.skip < width-1 && l.isMargin(data, l.skip) {
		l.skip++
	}
	l.names = l.names[l.skip:]
	l.decimalComma, err = decimalMark(data, l.delimiter)
	return l, err
}

// splitRows also returns the number of cells that the delimiter makes numbers of.
func splitRows(head []byte, delimiter rune) (rows []row, numbers int) {
	records := newRecords(bytes.NewReader(head), delimiter)
	for data := 0; data < headRows; {
		cells, line, err := nextRecord(records)
		if err != nil {
			break
		}
		r := row{cells: slices.Clone(filled(cells)), line: line}
		for _, cell := range r.cells {
			if _, ok := parseNumber(cell, strings.Contains(cell, ",")); ok || isMissing(cell) {
				r.numbers++
			}
		}
		if rows = append(rows, r); r.isData() {
			numbers += r.numbers
			data++
		}
	}
	return rows, numbers
}

// isData is lenient, so that a faulty first row is reported rather than taken for a title.
func (r row) isData() bool {
	used := 0
	for _, cell := range r.cells {
		if cell != "" {
			used++
		}
	}
	return 2*r.numbers > used && !isComment(r.cells)
}

// isWhole reports whether every cell is a whole number, and not all are 0.
func (r row) isWhole() bool {
	digits := strings.Join(r.cells, "")
	return r.cells[0] != "" && strings.Trim(digits, "-0123456789") == "" && strings.Trim(digits, "0") != ""
}

// findHeader returns the first row that is as wide as the data. Failing that, a last
// row that is nearly so is a header too, and the data has the wrong width.
func findHeader(above []row, width int) []string {
	for i, r := range above {
		cells := r.cells
		if cells[0] = strings.TrimSpace(strings.TrimPrefix(cells[0], "#")); cells[0] == "" && len(cells) > width {
			cells = cells[1:] // NumPy's "# " before names that spaces separate
		}
		hasSpaces := slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, " ") })
		if len(cells) == width || i == len(above)-1 && len(cells) > 3 && 2*len(cells) >= width && !hasSpaces {
			return cells
		}
	}
	return nil
}

// numbersItsColumns recognises the header that pandas gives to unnamed columns.
func numbersItsColumns(cells []string) bool {
	for len(cells) > 0 && (cells[0] == "" || isIndexName(cells[0])) {
		cells = cells[1:]
	}
	return len(cells) > 1 && counts(cells)
}

// counts reports whether the cells are 0, 1, 2... or 1, 2, 3...
func counts(cells []string) bool {
	from := 0
	if cells[0] == "1" {
		from = 1
	}
	for i, cell := range cells {
		if cell != fmt.Sprint(from+i) {
			return false
		}
	}
	return true
}

// isMargin reports whether a column on the left is empty or only numbers the rows.
func (l *layout) isMargin(data []row, column int) bool {
	const evidence = 8 // rows that must count upwards
	cells := make([]string, len(data))
	for i, r := range data {
		cells[i] = r.cells[column]
	}
	name := l.names[column]
	return l.header != nil && (name == "" || isIndexName(name)) ||
		name == "" && strings.Join(cells, "") == "" ||
		len(cells) >= evidence && counts(cells) && name != "frame"
}

func decimalMark(data []row, delimiter rune) (isComma bool, err error) {
	grouped := regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	var commas, points, doubtful int
	var example error
	for _, r := range data {
		for i, cell := range r.cells {
			_, comma := parseNumber(cell, true)
			_, point := parseNumber(cell, false)
			switch {
			case point && !comma:
				points++
			case comma && !point:
				commas++
				if grouped.MatchString(cell) {
					doubtful++
					example = cellError(int64(r.line), i+1, "", cell, "may have a decimal comma or a thousands separator: save the table with decimal points and no separators")
				}
			}
		}
	}
	// Semicolons separate the cells where the comma is the decimal mark.
	if commas > points && doubtful == commas && delimiter != ';' {
		return false, example
	}
	return commas > points, nil
}
