package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Column binds a column to a variable, which a Writer reads and a Scanner sets for each row.
type Column struct {
	Name string
	// Value is a *string, *int, *Int32, *float32, *float64 or *time.Time. NaN and the
	// zero time stand for an empty cell.
	Value any
}

// Int32 is an int that Parquet stores in 32 bits.
type Int32 int

func isEmpty(value any) bool {
	switch v := value.(type) {
	case *float32:
		return math.IsNaN(float64(*v))
	case *float64:
		return math.IsNaN(*v)
	case *time.Time:
		return v.IsZero()
	}
	return false
}

// Writer writes a table row by row.
type Writer interface {
	// WriteRow writes the values that the columns' variables have now.
	WriteRow() error
	// Close ends the table. Only Parquet has a place for the metadata.
	Close(metadata map[string]string) error
}

// Scanner copies the cells of a Reader's row to variables.
type Scanner struct {
	rows   Reader
	places []int
	values []any
}

// NewScanner finds columns by name. The variables of those that the table lacks are never set.
func NewScanner(rows Reader, columns []Column) *Scanner {
	s := &Scanner{rows: rows}
	for _, c := range columns {
		if place := slices.Index(rows.Columns(), columnName(c.Name)); place >= 0 {
			s.places, s.values = append(s.places, place), append(s.values, c.Value)
		}
	}
	return s
}

// Scan sets the variables from the current row.
func (s *Scanner) Scan() (err error) {
	for i, place := range s.places {
		var number float64
		switch v := s.values[i].(type) {
		case *string:
			*v = s.rows.Text(place)
		case *time.Time:
			*v, err = parseTime(s.rows.Text(place))
		case *float32:
			number, err = s.rows.Number(place)
			*v = float32(number)
		case *float64:
			*v, err = s.rows.Number(place)
		case *int:
			number, err = s.rows.Number(place)
			*v = int(number)
		case *Int32:
			number, err = s.rows.Number(place)
			*v = Int32(number)
		default:
			err = fmt.Errorf("a column cannot be read into %T", v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func parseTime(cell string) (time.Time, error) {
	if cell == "" {
		return time.Time{}, nil
	}
	return time.Parse(time.RFC3339, strings.Replace(cell, " ", "T", 1)) // pandas writes a space
}
