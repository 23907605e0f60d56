package atomicfile

import (
	"errors"
	"syscall"
	"unsafe"
)

const (
	bulkSize = 1 << 20
	// alignment suits the blocks of any disk.
	alignment = 4096
)

// Bulk is a buffered writer for gigabytes. Where it can, it goes past the system's cache,
// which costs several times the write itself, and would lose what other programs have there.
type Bulk struct {
	file     *File
	buffer   []byte
	uncached bool
}

// Bulk starts writing a file that is still empty.
func (f *File) Bulk() *Bulk {
	memory := make([]byte, bulkSize+alignment)
	start := int(-uintptr(unsafe.Pointer(&memory[0])) % alignment)
	return &Bulk{file: f, buffer: memory[start : start : start+bulkSize], uncached: !f.direct && setUncached(f.File, true)}
}

func (b *Bulk) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		n := min(len(p)-written, bulkSize-len(b.buffer))
		b.buffer, written = append(b.buffer, p[written:written+n]...), written+n
		if len(b.buffer) == bulkSize {
			err = b.writeBuffer()
		}
	}
	return written, err
}

func (b *Bulk) writeBuffer() error {
	n, err := b.file.Write(b.buffer)
	if b.uncached && errors.Is(err, syscall.EINVAL) { // some file systems refuse only now
		b.useCache()
		_, err = b.file.Write(b.buffer[n:])
	}
	b.buffer = b.buffer[:0]
	return err
}

func (b *Bulk) useCache() {
	if b.uncached {
		b.uncached = !setUncached(b.file.File, false)
	}
}

// Flush writes the rest. After it the file takes writes of any size again.
func (b *Bulk) Flush() error {
	b.useCache()
	return b.writeBuffer()
}
