package video

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
)

// isTruncated goes by the structure of the container. A stated duration or frame
// count is no evidence, since healthy files get those wrong.
func (d *demuxer) isTruncated() bool {
	switch d.Format {
	case "mpegts":
		size := d.Size()
		return size%transportPacket != 0 && size%(transportPacket+4) != 0 && size%(transportPacket+16) != 0
	case "mov":
		for at, _, ok := d.video.IndexEntry(d.nextEntry); ok; at, _, ok = d.video.IndexEntry(d.nextEntry) {
			if d.nextEntry++; at >= d.Size() {
				return true
			}
		}
		return d.cutShort
	case "avi":
		_, _, unread := d.video.IndexEntry(d.nextEntry)
		head, _ := d.From(0).Peek(8)
		return unread || d.cutShort || riffLength(head) > d.Size()
	case "gif":
		return gifIsTruncated(d.From(0))
	case "ogg":
		const longestPage = 1 << 16
		tail, _ := io.ReadAll(d.From(d.Size() - longestPage))
		return oggIsTruncated(tail)
	case "yuv4mpegpipe":
		return d.end < d.Size()
	}
	return d.cutShort || d.LoggedError(math.MaxInt64) || d.Format == "flv" && flvIsTruncated(d.Size()-d.end)
}

// FFmpeg ends a truncated AVI, FLV, Ogg or GIF as if it were whole. These functions read just
// enough of each format to tell.

// riffLength is the length that an AVI states, or 0 if it was written to a pipe.
func riffLength(head []byte) int64 {
	if len(head) < 8 || !bytes.HasPrefix(head, []byte("RIFF")) || binary.LittleEndian.Uint32(head[4:]) == math.MaxUint32 {
		return 0
	}
	return int64(binary.LittleEndian.Uint32(head[4:]))
}

// flvIsTruncated reports whether an FLV ends within the framing of a tag. It takes the
// number of bytes from its last packet's tag on, less that packet's data.
func flvIsTruncated(rest int64) bool {
	const framing, shortestTag = 15, 20
	codecHeaders := []int64{1, 2, 5, 8}
	return rest <= framing+shortestTag && !slices.Contains(codecHeaders, rest-framing)
}

// oggIsTruncated reports whether the last page in an Ogg's tail is incomplete, or
// lacks the end-of-stream flag.
func oggIsTruncated(tail []byte) bool {
	const flagsAt, segmentsAt, endOfStream = 5, 26, 4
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
	return page[flagsAt]&endOfStream == 0 || length > len(page)
}

// gifIsTruncated reports whether a GIF ends inside a block, or has a block of no known kind.
func gifIsTruncated(file *bufio.Reader) (broken bool) {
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
