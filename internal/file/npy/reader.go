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

const (
	maxItemValues = 1 << 30
	gatherBytes   = 128 << 20
)

// Reader reads the items along the first axis of an array of real numbers, as
// float32 in row-major order however they are stored.
type Reader struct {
	// Shape has at least one axis.
	Shape   []int
	Element Element

	r       io.Reader
	start   int64 // of the data
	fortran bool
	size    int // values in an item
	next    int // item
	bytes   []byte
	ahead   []byte // items that ReadItem has read and not yet given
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
	reader.Element, err = elementOf(strings.Trim(header.Descr.Type, "'"))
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
	raw, err := r.readItems(items)
	if err != nil {
		return 0, err
	}
	r.Element.Decode(dst[:items*r.size], raw)
	return items * r.size, nil
}

// ReadItem returns the next item's values as they are stored, but in row-major order. They
// last until the next call. After the last item it returns io.EOF. Do not mix it with Read.
func (r *Reader) ReadItem() (item []byte, err error) {
	size := r.size * r.Element.Size
	if len(r.ahead) == 0 {
		if r.next == r.Shape[0] {
			return nil, io.EOF
		}
		items := 1
		if r.fortran { // each item lies all over the file, so many are gathered at once
			items = min(max(1, gatherBytes/size), r.Shape[0]-r.next)
		}
		if r.ahead, err = r.readItems(items); err != nil {
			return nil, err
		}
	}
	item, r.ahead = r.ahead[:size], r.ahead[size:]
	return item, nil
}

func (r *Reader) readItems(items int) (_ []byte, err error) {
	size := items * r.size * r.Element.Size
	r.bytes = slices.Grow(r.bytes[:0], size)[:size]
	if r.fortran {
		err = r.readColumns(items)
	} else {
		_, err = io.ReadFull(r.r, r.bytes)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("the file is cut short: its header promises shape %v", r.Shape)
	}
	r.next += items
	return r.bytes, err
}

func (r *Reader) readColumns(items int) error {
	file, ok := r.r.(io.ReaderAt)
	if !ok {
		return errors.New("an array in Fortran order must be read from a file, not a pipe")
	}
	size := r.Element.Size
	column := make([]byte, items*size)
	for position := range r.size {
		stored, rest := 0, position // the same position with the axes reversed
		for _, n := range slices.Backward(r.Shape[1:]) {
			stored, rest = stored*n+rest%n, rest/n
		}
		if _, err := file.ReadAt(column, r.start+(int64(stored)*int64(r.Shape[0])+int64(r.next))*int64(size)); err != nil {
			return err
		}
		for i := range items {
			copy(r.bytes[(i*r.size+position)*size:][:size], column[i*size:])
		}
	}
	return nil
}
