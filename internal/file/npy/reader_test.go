package npy_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/internal/file/npy"
)

func array(descr, fortran, shape string, order binary.ByteOrder, data any) []byte {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", descr, fortran, shape)
	file, _ := binary.Append(append([]byte(npy.Magic+"\x01\x00"), append([]byte{byte(len(header)), 0}, header...)...), order, data)
	return file
}

// readAll reads four values at a time, or one item if that is more.
func readAll(file []byte) (all []float32, err error) {
	r, err := npy.NewReader(bytes.NewReader(file))
	for part := make([]float32, 4); err == nil; {
		var n int
		if n, err = r.Read(part); n == 0 {
			break
		}
		all = append(all, part[:n]...)
	}
	return all, err
}

func TestEveryLayoutReadsAlike(t *testing.T) {
	little, big := binary.LittleEndian, binary.BigEndian
	want := []float32{1, -2, 3, 4, 5, 6, 7, 0}
	for _, file := range [][]byte{
		array("<f4", "False", "(4, 2)", little, want),
		array(">f8", "False", "(8,)", big, []float64{1, -2, 3, 4, 5, 6, 7, 0}),
		array("<i2", "True", "(4, 2)", little, []int16{1, 3, 5, 7, -2, 4, 6, 0}),
		array("|i1", "True", "(2, 2, 2)", little, []int8{1, 5, 3, 7, -2, 6, 4, 0}),
		array("<f2", "False", "(4, 2)", little, []uint16{0x3c00, 0xc000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4700, 0}),
	} {
		if got, err := readAll(file); !slices.Equal(got, want) {
			t.Errorf("%.60s gives %v, %v", file[10:], got, err)
		}
	}
}

func TestReaderNamesTheFault(t *testing.T) {
	for want, file := range map[string][]byte{
		"damaged":            []byte(npy.Magic + "\x01\x00\x40\x00{'de"),
		"as NumPy writes":    []byte(npy.Magic + "\x01\x00\x3d\x00{'descr': '<f4', 'fortran_order': False, 'shape': (10, 240)}\n"),
		"not a .npy":         []byte("1,2,3\n4,5,6\n"),
		"cut short":          array("<f4", "False", "(9, 2)", binary.LittleEndian, []float32{1}),
		"holds <c16":         array("<c16", "False", "(1,)", binary.LittleEndian, []float64{1, 2}),
		"version number (9)": []byte(npy.Magic + "\x09\x00"),
	} {
		if _, err := readAll(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add(array("<i2", "True", "(2, 2)", binary.LittleEndian, []int16{1, 2, 3, 4}))
	f.Fuzz(func(_ *testing.T, file []byte) { _, _ = readAll(file) })
}
