package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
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
	header, start, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	field := func(name, value string) string {
		if match := regexp.MustCompile(`'` + name + `':\s*` + value).FindSubmatch(header); match != nil {
			return string(match[1])
		}
		return ""
	}
	reader := &Reader{r: r, start: start, size: 1, fortran: field("fortran_order", `(\w+)`) == "True"}
	if reader.element, err = elementOf(field("descr", `'([^']*)'`)); err != nil {
		return nil, err
	}
	for axis, text := range regexp.MustCompile(`\d+`).FindAllString(field("shape", `\(([^)]*)\)`), -1) {
		n, err := strconv.Atoi(text)
		if err != nil || axis > 0 && (n == 0 || n > maxItemValues/reader.size) {
			return nil, fmt.Errorf("the array has an unusable axis of length %s", text)
		}
		if reader.Shape = append(reader.Shape, n); axis > 0 {
			reader.size *= n
		}
	}
	if len(reader.Shape) == 0 {
		return nil, errors.New("the array has no axes")
	}
	return reader, nil
}

func readHeader(r io.Reader) (header []byte, end int64, err error) {
	prefix := make([]byte, len(Magic)+2)
	if _, err := io.ReadFull(r, prefix); err != nil || string(prefix[:len(Magic)]) != Magic {
		return nil, 0, errors.New("not a .npy file")
	}
	version := prefix[len(Magic)]
	lengthBytes := map[byte]int{1: 2, 2: 4, 3: 4}[version]
	if lengthBytes == 0 {
		return nil, 0, fmt.Errorf(".npy version %d is newer than this program", version)
	}
	var length [4]byte
	if _, err = io.ReadFull(r, length[:lengthBytes]); err == nil {
		header = make([]byte, min(binary.LittleEndian.Uint32(length[:]), math.MaxUint16))
		_, err = io.ReadFull(r, header)
	}
	if err != nil {
		return nil, 0, fmt.Errorf("the .npy header is cut short: %w", err)
	}
	return header, int64(len(prefix) + lengthBytes + len(header)), nil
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
