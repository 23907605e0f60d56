package npy_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	reference "codeberg.org/sbinet/npyio/npy"

	"github.com/kinesix/kinesix/internal/file/npy"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWriterIsReadByAnotherLibrary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "maps.npy")
	want := make([]float32, 12345*2*3)
	for i := range want {
		want[i] = float32(i) / 4
	}
	w, err := npy.Create(path, nil, 2, 3)
	must(t, err)
	must(t, w.Write(want[:5]))
	must(t, w.Write(want[5:]))
	must(t, w.Commit())

	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	r, err := reference.NewReader(file)
	must(t, err)
	var got []float32
	must(t, r.Read(&got))
	if shape := r.Header.Descr.Shape; !slices.Equal(shape, []int{12345, 2, 3}) || !slices.Equal(got, want) {
		t.Errorf("read %d other values of shape %v", len(got), shape)
	}
}

func TestHalfAnItemIsRefused(t *testing.T) {
	w, err := npy.Create(filepath.Join(t.TempDir(), "maps.npy"), nil, 2)
	must(t, err)
	must(t, w.Write([]float32{1}))
	if w.Commit() == nil {
		t.Error("committed")
	}
}
