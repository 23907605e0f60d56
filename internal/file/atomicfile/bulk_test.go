package atomicfile

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestBulkWritesEveryByte(t *testing.T) {
	for _, size := range []int{0, 5, bulkSize, 2*bulkSize + 777} {
		want, path := make([]byte, size), filepath.Join(t.TempDir(), "a")
		_, _ = rand.NewChaCha8([32]byte{}).Read(want)
		file, err := Create(path)
		if err != nil {
			t.Fatal(err)
		}
		bulk := file.Bulk()
		for part := range slices.Chunk(want, 700_001) {
			_, failed := bulk.Write(part)
			err = errors.Join(err, failed)
		}
		err = errors.Join(err, bulk.Flush(), file.Commit())
		if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%d bytes of %d: %v", len(got), size, err)
		}
	}
}
