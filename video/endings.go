package video

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"math"
)

// These read just enough of three formats to see an ending that FFmpeg does not check.

// riffLength is the length that an AVI states, or 0 if it was written to a pipe.
func riffLength(head []byte) int64 {
	if len(head) < 8 || !bytes.HasPrefix(head, []byte("RIFF")) || binary.LittleEndian.Uint32(head[4:]) == math.MaxUint32 {
		return 0
	}
	return int64(binary.LittleEndian.Uint32(head[4:]))
}

// lacksLastPage reports whether an Ogg's tail ends otherwise than with a whole
// page that is marked as the last.
func lacksLastPage(tail []byte) bool {
	const flagsAt, segmentsAt, lastPage = 5, 26, 4
	start := bytes.LastIndex(tail, []byte("OggS"))
	if start < 0 {
		return false
	}
	page := tail[start:]
	if len(page) <= segmentsAt || len(page) <= segmentsAt+int(page[segmentsAt]) {
		return true
	}
	length := segmentsAt + 1 + int(page[segmentsAt])
	for _, segment := range page[segmentsAt+1 : length] {
		length += int(segment)
	}
	return page[flagsAt]&lastPage == 0 || length > len(page)
}

// gifBreaksOff follows a GIF's blocks, and reports whether they stop making sense, or
// the file ends inside one.
func gifBreaksOff(file *bufio.Reader) (broken bool) {
	// skip passes over n bytes, and returns the last.
	skip := func(n int) int {
		_, _ = file.Discard(n - 1) // a short file fails the next read too
		last, err := file.ReadByte()
		broken = broken || err != nil
		return int(last)
	}
	palette := func(flags int) int { return flags >> 7 * 6 << (flags & 7) }
	skip(2 + palette(skip(11)))
	for !broken {
		switch kind, err := file.ReadByte(); {
		case err != nil || kind == ';':
			return false
		case kind == ',': // a picture
			skip(1 + palette(skip(9)))
		case kind == '!': // an extension
			skip(1)
		default:
			return true
		}
		for size := skip(1); size > 0; {
			size = skip(size + 1)
		}
	}
	return true
}
