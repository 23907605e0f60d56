// Package table reads and writes tables row by row: delimited text, which it reads as
// people and spreadsheets save it, and flat Parquet files.
package table

import (
	"fmt"
	"math"
	"strings"
)

// Reader walks over a table's rows.
type Reader interface {
	// Columns has a name, in lower case, for each column. Without a header they are empty.
	Columns() []string
	// Next moves to the next row. After the last it returns io.EOF.
	Next() error
	// Number returns a cell of the row. Anything but a finite number that fits a
	// float32 is an error that names the row and the column.
	Number(column int) (float64, error)
	Text(column int) string
}

func columnName(header string) string { return strings.ToLower(strings.TrimSpace(header)) }

// isIndexName recognises the names that pandas gives to its row index.
func isIndexName(name string) bool {
	return name == "index" || name == "unnamed: 0" || strings.HasPrefix(name, "__index_level_")
}

func usable(v float64) bool { return math.Abs(v) <= math.MaxFloat32 }

// cellError counts rows and columns from 1.
func cellError(row int64, column int, name, text, fault string) error {
	if name != "" {
		name = fmt.Sprintf(" (%.40q)", name)
	}
	if text == "" {
		return fmt.Errorf("row %d, column %d%s is empty", row, column, name)
	}
	return fmt.Errorf("row %d, column %d%s holds %.40q, which %s", row, column, name, text, fault)
}

const notFinite = "is not a finite number"
