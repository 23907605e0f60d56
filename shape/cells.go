package shape

import (
	"fmt"
	"iter"
	"regexp"
	"strconv"
)

var cellsText = regexp.MustCompile(`^\s*(\d{1,4})\s*[xX×]\s*(\d{1,4})\s*$`)

// Cells cuts the picture into equal rectangles. As text, "4x3" is four columns and three
// rows. The zero value has no cells.
type Cells struct{ Columns, Rows int }

// IsZero reports whether there are no cells.
func (c Cells) IsZero() bool { return c == Cells{} }

// MarshalText gives such text as "4x3".
func (c Cells) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%dx%d", c.Columns, c.Rows), nil
}

// UnmarshalText reads such text.
func (c *Cells) UnmarshalText(text []byte) error {
	*c = Cells{}
	if found := cellsText.FindSubmatch(text); found != nil {
		c.Columns, _ = strconv.Atoi(string(found[1]))
		c.Rows, _ = strconv.Atoi(string(found[2]))
	}
	if c.Columns == 0 || c.Rows == 0 {
		return fmt.Errorf("%.20q is no grid of cells; write the columns and then the rows, such as 4x3", text)
	}
	return nil
}

// All gives the cells in reading order, with their names: r1c1 is at the top left, and
// r1c2 is to its right.
func (c Cells) All() iter.Seq2[string, Shape] {
	return func(yield func(string, Shape) bool) {
		columns, rows := float64(c.Columns), float64(c.Rows)
		for i := range c.Columns * c.Rows {
			row, column := i/c.Columns, i%c.Columns
			cell := Shape{X: float64(column) / columns, Y: float64(row) / rows, Width: 1 / columns, Height: 1 / rows}
			if !yield(fmt.Sprintf("r%dc%d", row+1, column+1), cell) {
				return
			}
		}
	}
}
