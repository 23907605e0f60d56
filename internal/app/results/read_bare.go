package results

import (
	"errors"
	"io"
	"slices"

	"github.com/kinesix/kinesix/internal/app/table"
)

// readTable reads an export as messages, and any other table as rows. An export
// may bring its start and end messages along, as a JSON list.
func readTable(rows table.Reader, sources string, h Handler) error {
	names := rows.Columns()
	if !slices.ContainsFunc([]string{"source", "frame", "x", "y"}, func(name string) bool { return !slices.Contains(names, name) }) {
		return readExport(rows, sources, h)
	}
	columns := h.Want.find(names)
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
		for _, column := range columns {
			v, err := rows.Number(column)
			if err != nil {
				return err
			}
			values = append(values, float32(v))
		}
		if len(values) >= batchValues {
			if err := h.Rows(len(columns), values); err != nil {
				return err
			}
			values = values[:0]
		}
	}
}
