package filters

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/internal/kernel/dense"
)

// FileVersion is the version of the bank file format that this package writes.
const FileVersion = 1

const maxFileBytes = 64 << 20

type bankFile struct {
	Version int `json:"version"`
	Origin
	Mean    []number   `json:"mean"`
	Weights [][]number `json:"weights"`
}

// number refuses null, which is how many programs save NaN and which
// encoding/json would read as 0.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	if string(text) == "null" || json.Unmarshal(text, (*float64)(n)) != nil {
		return fmt.Errorf("mean and weights hold numbers, not %.40s", text)
	}
	return nil
}

// Read reads a bank file and gives the bank a name. Only mean and weights are required.
func Read(r io.Reader, name string) (*Bank, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("not a bank file: over %d MB", maxFileBytes>>20)
	}
	// The version is read alone first, since a newer file may have any other shape.
	var head struct{ Version int }
	if err := json.Unmarshal(text, &head); err != nil {
		return nil, notBankFile(text, err)
	}
	if head.Version > FileVersion {
		return nil, fmt.Errorf("bank file version %d is newer than this program, which reads version %d", head.Version, FileVersion)
	}
	var file bankFile
	if err := json.Unmarshal(text, &file); err != nil {
		return nil, notBankFile(text, err)
	}
	if len(file.Mean) == 0 || len(file.Weights) == 0 || len(file.Weights[0]) == 0 {
		return nil, errors.New(`not a bank file: it needs "mean" (a number per input) and "weights" (a row per input)`)
	}
	var weights []float64
	outputs := len(file.Weights[0])
	for i, row := range file.Weights {
		if len(row) != outputs {
			return nil, fmt.Errorf("row %d of weights has %d numbers, but row 1 has %d", i+1, len(row), outputs)
		}
		weights = append(weights, dense.Convert[float64](row)...)
	}
	return New(name, dense.Convert[float64](file.Mean), mat.NewDense(len(file.Weights), outputs, weights), file.Origin)
}

func notBankFile(text []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("not a bank file: line %d: %w", 1+bytes.Count(text[:syntax.Offset], []byte("\n")), err)
	}
	return fmt.Errorf("not a bank file: %w", err)
}

// Write writes the bank file. The same bank always gives the same bytes.
func (b *Bank) Write(w io.Writer) error {
	file := bankFile{Version: FileVersion, Origin: b.origin, Mean: dense.Convert[number](b.mean)}
	for i := range b.Inputs() {
		file.Weights = append(file.Weights, dense.Convert[number](b.weights.RawRowView(i)))
	}
	text, err := json.MarshalIndent(file, "", "  ")
	if err != nil {
		return err
	}
	// A row of numbers on one line lets a person read the weights as a table.
	text = regexp.MustCompile(`\[\n[-+\d.e,\s]+\]`).ReplaceAllFunc(text, func(row []byte) []byte {
		return fmt.Appendf(nil, "[%s]", bytes.Join(bytes.Fields(row[1:len(row)-1]), []byte(" ")))
	})
	_, err = w.Write(append(text, '\n'))
	return err
}
