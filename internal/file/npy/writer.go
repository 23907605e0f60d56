// Package npy streams NumPy's .npy files, which may be larger than memory.
package npy

import (
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

// Writer appends float32 items along the first axis of an array. The file appears
// at Commit, when their number is known.
type Writer struct {
	file    *atomicfile.File
	buffer  *atomicfile.Bulk
	shape   []int
	size    int // values in an item
	written int // values
}

// Create starts an array of shape (count, itemShape...). It refuses a path that is one of inputs.
func Create(path string, inputs []string, itemShape ...int) (*Writer, error) {
	file, err := atomicfile.Create(path, inputs...)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file, buffer: file.Bulk(), shape: itemShape, size: 1}
	for _, n := range itemShape {
		w.size *= n
	}
	_, err = w.buffer.Write(w.header(0))
	return w, err
}

// header has the same length for every count, so that Commit can write over it.
func (w *Writer) header(count int) []byte {
	shape := fmt.Sprintf("%d,", count)
	countWidth := len(shape)
	for _, n := range w.shape {
		shape += fmt.Sprintf(" %d,", n)
	}
	const magic, alignment, widestCount = Magic + "\x01\x00", 64, 20
	dictionary := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%s), }", shape)
	prefix := len(magic) + 2
	length := (prefix+len(dictionary)-countWidth+widestCount+alignment)/alignment*alignment - prefix
	return fmt.Appendf(binary.LittleEndian.AppendUint16([]byte(magic), uint16(length)), "%-*s\n", length-1, dictionary)
}

// Write appends values in row-major order: any part of an item, or several items.
func (w *Writer) Write(values []float32) error {
	w.written += len(values)
	// Every processor that Kinesix is built for is little-endian.
	_, err := w.buffer.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values)))
	return err
}

// Commit records the number of items and puts the file in place.
func (w *Writer) Commit() error { return w.finish(w.file.Commit) }

// CommitPart is Commit for an unfinished array, which goes beside an earlier file and not over it.
func (w *Writer) CommitPart(inputs ...string) error {
	return w.finish(func() error { return w.file.CommitPart(inputs...) })
}

func (w *Writer) finish(commit func() error) error {
	defer w.Discard()
	if w.size == 0 || w.written%w.size != 0 {
		return fmt.Errorf("%d values do not make whole items of shape %v", w.written, w.shape)
	}
	if err := w.buffer.Flush(); err != nil {
		return err
	}
	if _, err := w.file.WriteAt(w.header(w.written/w.size), 0); err != nil {
		return err
	}
	return commit()
}

// Discard removes the file, unless it was committed. Defer it after Create.
func (w *Writer) Discard() { w.file.Discard() }
