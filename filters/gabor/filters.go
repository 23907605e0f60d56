package gabor

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/kinesix/kinesix/internal/file/npy"
)

// The limits on a filter's side. The smallest has more pixels than a fit has parameters.
const (
	MinSize = 4
	MaxSize = 256
)

// Filters are square filters that act on pixels.
type Filters struct {
	// Size is a filter's side, from MinSize to MaxSize.
	Size int
	// Values holds one filter after another, each row by row.
	Values []float32
}

// Len returns the number of filters.
func (f Filters) Len() int { return len(f.Values) / (f.Size * f.Size) }

// At returns filter i, which shares its memory with f.
func (f Filters) At(i int) []float32 { return f.Values[i*f.Size*f.Size:][:f.Size*f.Size] }

// Pick returns a copy of the filters with the given numbers.
func (f Filters) Pick(numbers ...int) Filters {
	picked := Filters{Size: f.Size}
	for _, i := range numbers {
		picked.Values = append(picked.Values, f.At(i)...)
	}
	return picked
}

// Load reads a .npy file of shape (count, size, size).
func Load(path string) (Filters, error) {
	file, err := os.Open(path)
	if err != nil {
		return Filters{}, err
	}
	defer file.Close()
	f, err := Read(file)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return f, err
}

// Read is Load for an open file.
func Read(r io.Reader) (Filters, error) {
	array, err := npy.NewReader(r)
	if err != nil {
		return Filters{}, err
	}
	switch shape := array.Shape; {
	case len(shape) != 3 || shape[1] != shape[2]:
		return Filters{}, fmt.Errorf("the array has shape %v; filters need (count, size, size)", shape)
	case shape[1] < MinSize || shape[1] > MaxSize:
		return Filters{}, fmt.Errorf("the filters are %dx%[1]d; their size must be from %d to %d", shape[1], MinSize, MaxSize)
	case shape[0] == 0:
		return Filters{}, errors.New("the array holds no filters")
	}
	// Memory grows with what the file holds, not with what its header claims.
	f := Filters{Size: array.Shape[1]}
	for chunk := make([]float32, MaxSize*MaxSize); ; {
		n, err := array.Read(chunk)
		if errors.Is(err, io.EOF) {
			return f, nil
		} else if err != nil {
			return Filters{}, err
		}
		f.Values = append(f.Values, chunk[:n]...)
	}
}

// Save writes a float32 .npy file, whole or not at all. It refuses a path that is
// one of inputs.
func (f Filters) Save(path string, inputs ...string) error {
	w, err := npy.Create(path, inputs, f.Size, f.Size)
	if err != nil {
		return err
	}
	defer w.Discard()
	if err := w.Write(f.Values); err != nil {
		return err
	}
	return w.Commit()
}
