package libav

// #include "shim.h"
import "C"

import (
	"errors"
	"io"
	"runtime/cgo"
	"unsafe"
)

// byteSource lets FFmpeg read from Go.
type byteSource struct {
	reader io.Reader
	seeker *io.SectionReader // nil for a stream
	size   int64             // of a stream, so far
	err    error             // the first that was not io.EOF

	handle  cgo.Handle
	context *C.AVIOContext
}

func newByteSource(reader io.Reader) *byteSource {
	source := &byteSource{reader: reader}
	var seekable C.int
	if section, ok := reader.(*io.SectionReader); ok {
		source.seeker, source.size, seekable = section, section.Size(), 1
	}
	source.handle = cgo.NewHandle(source)
	source.context = C.kx_new_io(C.uintptr_t(source.handle), seekable)
	return source
}

func (s *byteSource) close() {
	C.av_free(unsafe.Pointer(s.context.buffer))
	C.avio_context_free(new(s.context))
	s.handle.Delete()
}

//export kxRead
func kxRead(handle C.uintptr_t, buffer *C.uint8_t, size C.int) C.int {
	s := cgo.Handle(handle).Value().(*byteSource)
	n, err := io.ReadAtLeast(s.reader, unsafe.Slice((*byte)(buffer), size), 1)
	if s.seeker == nil {
		s.size += int64(n)
	}
	switch {
	case n > 0:
		return C.int(n)
	case errors.Is(err, io.EOF):
		return C.KX_EOF
	case s.err == nil:
		s.err = err
	}
	return C.KX_IO
}

//export kxSeek
func kxSeek(handle C.uintptr_t, offset C.int64_t, whence C.int) C.int64_t {
	s := cgo.Handle(handle).Value().(*byteSource)
	if whence&C.AVSEEK_SIZE != 0 {
		return C.int64_t(s.size)
	}
	position, err := s.seeker.Seek(int64(offset), int(whence&^C.AVSEEK_FORCE))
	if err != nil {
		return C.KX_IO
	}
	return C.int64_t(position)
}
