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
	// Optional lets a number be empty: null in Parquet, and no error to a Scanner.
	Optional bool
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
	rows    Reader
	places  []int
	columns []Column
}

// NewScanner finds columns by name. The variables of those that the table lacks are never set.
func NewScanner(rows Reader, columns []Column) *Scanner {
	s := &Scanner{rows: rows}
	for _, c := range columns {
		place := Find(rows.Columns(), c.Name)
		isOthers := place >= 0 && rows.Columns()[place] != c.Name && // as "door" is, when "Door" is wanted too
			slices.ContainsFunc(columns, func(other Column) bool { return other.Name == rows.Columns()[place] })
		if place >= 0 && !isOthers {
			s.places, s.columns = append(s.places, place), append(s.columns, c)
		}
	}
	return s
}

// Scan sets the variables from the current row.
func (s *Scanner) Scan() (err error) {
	for i, place := range s.places {
		switch v := s.columns[i].Value.(type) {
		case *string:
			*v = s.rows.Text(place)
		case *time.Time:
			*v, err = s.time(place)
		case *float32:
			*v, err = number[float32](s, i)
		case *float64:
			*v, err = number[float64](s, i)
		case *int:
			*v, err = number[int](s, i)
		case *Int32:
			*v, err = number[Int32](s, i)
		default:
			err = fmt.Errorf("a column cannot be read into %T", v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func number[T ~int | float32 | float64](s *Scanner, i int) (T, error) {
	if s.columns[i].Optional && s.rows.Empty(s.places[i]) {
		return T(math.NaN()), nil
	}
	v, err := s.rows.Number(s.places[i])
	return T(v), err
}

func (s *Scanner) time(place int) (time.Time, error) {
	if s.rows.Empty(place) {
		return time.Time{}, nil
	}
	return time.Parse(time.RFC3339, strings.Replace(s.rows.Text(place), " ", "T", 1)) // pandas writes a space
}
