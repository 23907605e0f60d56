package saved

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/app/export"
	"github.com/kinesix/kinesix/internal/app/table"
)

// ColourChannels is the number of colour values in a sample: three kinds at six scales.
const ColourChannels = 3 * filters.Scales

// GroupOf returns the group that a bank with this many inputs reduces.
func GroupOf(inputs int) (export.Group, bool) {
	group, ok := map[int]export.Group{filters.Channels: export.Channels, ColourChannels: export.Colour}[inputs]
	return group, ok
}

// InputName returns the name of a bank's input i, such as "up_2".
func InputName(bank *filters.Bank, i int) string {
	if group, ok := GroupOf(bank.Inputs()); ok {
		return group.Column(i)
	}
	return fmt.Sprint("input_", i)
}

// readTable reads an export as messages, and any other table as rows. An export
// may bring its start and end messages along, as a JSON list.
func readTable(rows table.Reader, sources string, h Handler) error {
	names := rows.Columns()
	if !slices.ContainsFunc([]string{"source", "frame", "x", "y"}, func(name string) bool { return !slices.Contains(names, name) }) {
		return readExport(rows, sources, h)
	}
	columns := groupColumns(names, h.Want)
	if columns == nil {
		for i := range names {
			columns = append(columns, i)
		}
	}
	var values []float32
	for {
		err := rows.Next()
		if errors.Is(err, io.EOF) {
			return h.Rows(len(columns), values)
		} else if err != nil {
			return err
		}
		if values, err = appendNumbers(values, rows, columns); err != nil {
			return err
		}
		if len(values) >= batchValues {
			if err := h.Rows(len(columns), values); err != nil {
				return err
			}
			values = values[:0]
		}
	}
}

// groupColumns finds a group's columns by name, in any order. It returns nil if some are missing.
func groupColumns(names []string, g export.Group) (columns []int) {
	for {
		column := slices.Index(names, g.Column(len(columns)))
		if column < 0 {
			break
		}
		columns = append(columns, column)
	}
	if len(columns) < map[export.Group]int{export.Channels: filters.Channels, export.Colour: ColourChannels}[g] {
		return nil
	}
	return columns
}

func appendNumbers(dst []float32, rows table.Reader, columns []int) ([]float32, error) {
	for _, column := range columns {
		v, err := rows.Number(column)
		if err != nil {
			return nil, err
		}
		dst = append(dst, float32(v))
	}
	return dst, nil
}
