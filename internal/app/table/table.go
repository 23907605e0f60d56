// Package table reads and writes tables row by row: delimited text, which it reads as
// people and spreadsheets save it, and flat Parquet files.
package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
)

// Reader walks over a table's rows.
type Reader interface {
	// Columns has each column's name as it is written. Without a header they are empty.
	Columns() []string
	// Next moves to the next row. After the last it returns io.EOF.
	Next() error
	// Number returns a cell of the row. Anything but a finite number that fits a
	// float32 is an error that names the row and the column.
	Number(column int) (float64, error)
	Text(column int) string
	// Empty reports whether a cell holds nothing, NaN, or a word for nothing such as NA.
	Empty(column int) bool
}

// Find returns the place of a name among a header's, or -1. If none is the same to the
// letter, it overlooks case, and takes a space for an underscore.
func Find(header []string, name string) int {
	if place := slices.Index(header, name); place >= 0 {
		return place
	}
	return slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(strings.ReplaceAll(cell, " ", "_"), name) })
}

// Has reports whether Find finds every name.
func Has(header []string, names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return Find(header, name) < 0 })
}

// isIndexName recognises the names that pandas gives to its row index.
func isIndexName(name string) bool {
	name = strings.ToLower(name)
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

// Each calls visit at every row of r, and stops at the first error.
func Each(r Reader, visit func() error) error {
	for {
		err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = visit()
		}
		if err != nil {
			return err
		}
	}
}
