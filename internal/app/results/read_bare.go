package results

import (
	"github.com/kinesix/kinesix/internal/app/table"
)

// readTable reads an export as messages, and any other table as rows. An export
// may bring its start and end messages along, as a JSON list.
func readTable(rows table.Reader, sources string, h Handler) error {
	names := rows.Columns()
	if isExport(names) {
		return readExport(rows, sources, h)
	}
	columns := h.Want.find(names)
	if columns == nil {
		for i := range names {
			columns = append(columns, i)
		}
	}
	var values []float32
	err := table.Each(rows, func() error {
		for _, column := range columns {
			v, err := rows.Number(column)
			if err != nil {
				return err
			}
			values = append(values, float32(v))
		}
		if len(values) < batchValues {
			return nil
		}
		batch := values
		values = values[:0]
		return h.Rows(len(columns), batch)
	})
	if err != nil {
		return err
	}
	return h.Rows(len(columns), values)
}
