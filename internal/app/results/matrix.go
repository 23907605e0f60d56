package results

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kinesix/kinesix/internal/app/table"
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
	if !isFormat(format) || IsFolder(target) {
		return nil, fmt.Errorf("%w: %s should be a file ending in .npy, .csv, .parquet or .jsonl", ErrFormat, target)
	}
	to, err := newDestination(target, options.Inputs)
	if err != nil {
		return nil, err
	}
	m := &matrix{destination: to, row: make([]float32, width)}
	if format == "jsonl" {
		m.rows = featureLines{json.NewEncoder(to.buffer), m.row}
	} else {
		m.rows = tableWriters[format](to.buffer, Features.columns(m.row))
	}
	return m, nil
}

type matrix struct {
	destination
	row  []float32
	rows table.Writer
}

func (m *matrix) Write(values []float32) error {
	for row := range slices.Chunk(values, len(m.row)) {
		copy(m.row, row)
		if err := m.rows.WriteRow(); err != nil {
			return err
		}
	}
	return nil
}

func (m *matrix) Commit() error {
	if err := m.rows.Close(nil); err != nil {
		return err
	}
	return m.commit()
}

// featureLines writes each row as one list, as a sample's features are in JSON.
type featureLines struct {
	lines    *json.Encoder
	Features []float32 `json:"features"`
}

func (f featureLines) WriteRow() error             { return f.lines.Encode(f) }
func (featureLines) Close(map[string]string) error { return nil }
