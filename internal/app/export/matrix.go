package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/kinesix/kinesix/internal/file/npy"
)

// Matrix writes rows of features that belong to no frame.
type Matrix interface {
	// Write takes whole rows.
	Write(values []float32) error
	// Commit puts the file in place.
	Commit() error
	// Discard removes the file, unless it was committed.
	Discard()
}

// IsNPY reports whether path names a .npy file, which only a Matrix can write.
func IsNPY(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npy") }

// OpenMatrix starts a .npy, .csv, .parquet or .jsonl file, or, for "-", CSV on standard output.
func OpenMatrix(target string, width int, options Options) (Matrix, error) {
	if IsNPY(target) {
		return npy.Create(target, options.Inputs, width)
	}
	format := cmp.Or(FormatOf(target), options.Format)
	if target == "-" {
		format = cmp.Or(format, "csv")
	}
	if formats[format] == nil || IsFolder(target) {
		return nil, fmt.Errorf("%w: %s should be a file ending in .npy, .csv, .parquet or .jsonl", ErrFormat, target)
	}
	to, err := newDestination(target, options.Inputs)
	if err != nil {
		return nil, err
	}
	m := &matrix{destination: to, width: width, finish: func() error { return nil }}
	names := layout{Features: width}.groupColumns()
	switch format {
	case "csv":
		_, err = io.WriteString(to.buffer, strings.Join(names, ",")+"\n")
		m.row = func(values []float32) error {
			_, err := to.buffer.Write(appendCells(to.buffer.AvailableBuffer(), values)[1:])
			return err
		}
	case "jsonl":
		lines := json.NewEncoder(to.buffer)
		m.row = func(values []float32) error { return lines.Encode(map[string][]float32{"features": values}) }
	default:
		writer, rows := newParquetWriter(to.buffer, nil, names), make([]parquet.Row, 1)
		m.finish = writer.Close
		m.row = func(values []float32) error {
			rows[0] = appendFloats(rows[0][:0], values)
			_, err := writer.WriteRows(rows)
			return err
		}
	}
	return m, err
}

type matrix struct {
	destination
	width  int
	row    func([]float32) error
	finish func() error
}

func (m *matrix) Write(values []float32) error {
	for row := range slices.Chunk(values, m.width) {
		if err := m.row(row); err != nil {
			return err
		}
	}
	return nil
}

func (m *matrix) Commit() error {
	if err := m.finish(); err != nil {
		return err
	}
	return m.commit()
}
