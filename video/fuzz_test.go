package video

import (
	"bufio"
	"bytes"
	"testing"
)

// FuzzOwnParsers covers the bytes that this package reads without FFmpeg.
func FuzzOwnParsers(f *testing.F) {
	for _, seed := range []string{
		"\x00\x00\x00\x01\x67abc\x00\x00\x01\x65", "\x00\x00\x00\x02\x42a\x00\x00\x00\x01\x26", "\x00\x00\x01\xb3abcdef",
		"\x00\x00\x00\x08ftyp\x00\x00\x00\x08moov", "RIFF\x10\x00\x00\x00", "OggS\x00\x04abcdefghijklmnopqrst\x01\x02ab",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for codec, find := range sequenceHeaders {
			if header := find(data); !bytes.Contains(data, header) {
				t.Errorf("%s: %q is not in the packet", codec, header)
			}
		}
		hasHole("h264", data)
		gifIsTruncated(bufio.NewReader(bytes.NewReader(data)))
		needsSeeking(data)
		oggIsTruncated(data)
	})
}
