package npy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
)

// Magic starts every .npy file.
const Magic = "\x93NUMPY"

const maxItemValues = 1 << 30

// Reader reads the items along the first axis of an array of real numbers, as
// float32 in row-major order however they are stored.
type Reader struct {
	// Shape has at least one axis.
	Shape []int

	r       io.Reader
	start   int64 // of the data
	element element
	fortran bool
	size    int // values in an item
	next    int // item
	bytes   []byte
}

// NewReader reads the header. An array in Fortran order needs r to be an io.ReaderAt.
func NewReader(r io.Reader) (*Reader, error) {
	var text bytes.Buffer
	header, err := readHeader(io.TeeReader(r, &text))
	switch {
	case err != nil:
		return nil, fmt.Errorf("not a .npy file: %w", err)
	case !bytes.Contains(text.Bytes(), []byte("), }")): // npyio would misread the last axis
		return nil, errors.New("the .npy header is not as NumPy writes it: load and save the array with NumPy")
	case len(header.Descr.Shape) == 0:
		return nil, errors.New("the array has no axes")
	}
	reader := &Reader{Shape: header.Descr.Shape, r: r, start: int64(text.Len()), size: 1, fortran: header.Descr.Fortran}
	for axis, n := range reader.Shape {
		if n < 0 || axis > 0 && (n == 0 || n > maxItemValues/reader.size) {
			return nil, fmt.Errorf("the array has an unusable axis of length %d", n)
		} else if axis > 0 {
			reader.size *= n
		}
	}
	reader.element, err = elementOf(strings.Trim(header.Descr.Type, "'"))
	return reader, err
}

func readHeader(r io.Reader) (header npy.Header, err error) {
	defer func() {
		if recover() != nil { // npyio panics on these
			err = errors.New("its header is cut short or damaged")
		}
	}()
	reader, err := npy.NewReader(r)
	if err != nil {
		return header, err
	}
	return reader.Header, nil
}

// Read fills dst with as many whole items as fit and remain, and returns the number
// of values. After the last item it returns io.EOF.
func (r *Reader) Read(dst []float32) (int, error) {
	if r.next == r.Shape[0] {
		return 0, io.EOF
	}
	items := min(len(dst)/r.size, r.Shape[0]-r.next)
	dst = dst[:items*r.size]
	read := r.readRows
	if r.fortran {
		read = r.readColumns
	}
	if err := read(dst); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return 0, fmt.Errorf("the file is cut short: its header promises shape %v", r.Shape)
	} else if err != nil {
		return 0, err
	}
	r.next += items
	return len(dst), nil
}

func (r *Reader) buffer(values int) []byte {
	r.bytes = slices.Grow(r.bytes[:0], values*r.element.size)[:values*r.element.size]
	return r.bytes
}

func (r *Reader) readRows(dst []float32) error {
	_, err := io.ReadFull(r.r, r.buffer(len(dst)))
	r.element.decode(dst, r.bytes)
	return err
}

func (r *Reader) readColumns(dst []float32) error {
	file, ok := r.r.(io.ReaderAt)
	if !ok {
		return errors.New("an array in Fortran order must be read from a file, not a pipe")
	}
	column := make([]float32, len(dst)/r.size)
	for position := range r.size {
		stored, rest := 0, position // the same position with the axes reversed
		for _, n := range slices.Backward(r.Shape[1:]) {
			stored, rest = stored*n+rest%n, rest/n
		}
		offset := r.start + (int64(stored)*int64(r.Shape[0])+int64(r.next))*int64(r.element.size)
		if _, err := file.ReadAt(r.buffer(len(column)), offset); err != nil {
			return err
		}
		r.element.decode(column, r.bytes)
		for i, v := range column {
			dst[i*r.size+position] = v
		}
	}
	return nil
}
