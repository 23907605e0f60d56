package table

import (
	"encoding/json"
	"io"
)

type jsonWriter struct {
	w       io.Writer
	columns []Column
}

// NewJSONWriter returns a Writer of JSON Lines: an object for each row, with null for an
// empty cell. A column's Value may be anything that has a form in JSON.
func NewJSONWriter(w io.Writer, columns []Column) Writer { return jsonWriter{w, columns} }

func (j jsonWriter) WriteRow() error {
	line := []byte{'{'}
	for _, column := range j.columns {
		if isEmpty(column.Value) {
			column.Value = nil
		}
		member, err := json.Marshal(map[string]any{column.Name: column.Value}) // one at a time, to keep their order
		if err != nil {
			return err
		}
		line = append(append(line, member[1:len(member)-1]...), ',')
	}
	_, err := j.w.Write(append(line[:len(line)-1], "}\n"...))
	return err
}

func (jsonWriter) Close(map[string]string) error { return nil }
