package texture

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kinesix/kinesix/filters/gabor"
)

// The limits on a bank.
const (
	MaxFilters = 512
	MaxSize    = 64
)

// Bank is a set of texture filters. It never changes, so goroutines may share it.
type Bank struct {
	name, id string
	given    gabor.Filters
	unit     gabor.Filters // with a mean of 0 and a norm of 1
}

//go:embed shipped.npy
var shippedFile []byte

// Shipped returns the built-in bank: eight Gabor filters and then eight double-Gabor
// filters, learned from position-centred patches of van Hateren's photographs.
func Shipped() *Bank {
	filters, readErr := gabor.Read(bytes.NewReader(shippedFile))
	bank, err := New("default", filters)
	if err != nil {
		panic(errors.Join(readErr, err)) // the file is part of the program
	}
	return bank
}

// Load reads a .npy file of shape (count, size, size), and names the bank after it.
func Load(path string) (*Bank, error) {
	filters, err := gabor.Load(path)
	if err != nil {
		return nil, err
	}
	bank, err := New(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), filters)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return bank, nil
}

// New makes a bank from a copy of the filters.
func New(name string, filters gabor.Filters) (*Bank, error) {
	switch size := filters.Size; {
	case size < gabor.MinSize || size > MaxSize:
		return nil, fmt.Errorf("the filters are %dx%[1]d; a texture bank's size must be from %d to %d", size, gabor.MinSize, MaxSize)
	case len(filters.Values) == 0 || len(filters.Values)%(size*size) != 0:
		return nil, fmt.Errorf("%d values do not make filters of %dx%[2]d", len(filters.Values), size)
	case filters.Len() > MaxFilters:
		return nil, fmt.Errorf("%d filters are more than a texture bank's %d; choose some with gabor pick", filters.Len(), MaxFilters)
	}
	b := &Bank{name: name, given: filters, unit: filters}
	b.given.Values, b.unit.Values = slices.Clone(filters.Values), slices.Clone(filters.Values)
	for i := range filters.Len() {
		if !normalise(b.unit.At(i)) {
			return nil, fmt.Errorf("filter %d is constant or not finite", i)
		}
	}
	content, err := binary.Append([]byte{byte(filters.Size)}, binary.LittleEndian, filters.Values)
	b.id = fmt.Sprintf("%s@%.3x", name, sha256.Sum256(content))
	return b, err
}

func normalise(filter []float32) (ok bool) {
	var mean, squares float64
	for _, v := range filter {
		mean += float64(v)
	}
	mean /= float64(len(filter))
	for _, v := range filter {
		squares += float64((float64(v) - mean) * (float64(v) - mean)) // not fused, for the same bits everywhere
	}
	for i, v := range filter {
		filter[i] = float32((float64(v) - mean) / math.Sqrt(squares))
	}
	return squares > 0
}

// ID is the bank's name, "@" and a hash of its filters. A nil Bank's is empty.
func (b *Bank) ID() string {
	if b == nil {
		return ""
	}
	return b.id
}

// Len returns the number of filters.
func (b *Bank) Len() int { return b.unit.Len() }

// wire is a Bank on its way to another process.
type wire struct {
	Name   string    `json:"name"`
	Size   int       `json:"size"`
	Values []float32 `json:"values"`
}

// MarshalJSON gives all that another process needs to make the same bank.
func (b *Bank) MarshalJSON() ([]byte, error) {
	return json.Marshal(wire{b.name, b.given.Size, b.given.Values})
}

// UnmarshalJSON reads what MarshalJSON gives.
func (b *Bank) UnmarshalJSON(data []byte) error {
	var w wire
	if err := json.Unmarshal(data, &w); err != nil {
		return err
	}
	bank, err := New(w.Name, gabor.Filters{Size: w.Size, Values: w.Values})
	if err == nil {
		*b = *bank
	}
	return err
}
