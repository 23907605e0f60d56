package video

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/kinesix/kinesix/video/internal/libav"
)

func (c *container) lostBefore(p libav.Packet) bool {
	switch c.Format {
	case "mpegts":
		return c.lostInTransport(p)
	case "avi":
		return c.skippedIndex(p.Offset) || p.Corrupt
	case "mov":
		return p.Corrupt
	}
	return c.Complained(p.Offset) || p.Corrupt
}

// lostInTransport tells lost packets from the seam of two joined files. Both make a
// transport stream's counter jump, but a key frame follows a seam at once.
func (c *container) lostInTransport(p libav.Packet) bool {
	const lag = 2 // the demuxer marks a packet this far before the jump
	switch {
	case c.sinceGlitch > 0 && p.Key:
		c.sinceGlitch = 0
	case c.sinceGlitch == lag:
		c.sinceGlitch = 0
		return true
	case c.sinceGlitch > 0 || p.Corrupt:
		c.sinceGlitch++
	}
	return false
}

// skippedIndex reports whether the demuxer has passed over indexed packets, as the
// one for AVI does without a word. It tells time by counting packets, so from then
// on the stamps come from the index.
func (c *container) skippedIndex(offset int64) bool {
	passed := 0
	for ; ; c.indexed++ {
		at, stamp, ok := c.video.Indexed(c.indexed)
		if !ok || at > offset {
			break
		}
		if passed++; passed > 1 || c.miscounted {
			c.miscounted = true
			c.Restamp(stamp)
		}
	}
	return passed > 1
}

func (c *container) checkEnd(failed bool) {
	if failed || c.endsEarly() {
		c.suspect("the file is cut short")
	}
	for _, offset := range c.otherVideo {
		if c.Format == "mpegts" && offset > c.lastVideo {
			c.suspect("the file goes on in another video stream, which was not read")
		}
	}
}

// endsEarly goes by the structure of the container. A stated duration or frame
// count is no evidence, since healthy files get those wrong.
func (c *container) endsEarly() bool {
	switch c.Format {
	case "mpegts":
		size := c.Size()
		return size%188 != 0 && size%192 != 0 && size%204 != 0
	case "mov":
		for at, _, ok := c.video.Indexed(c.indexed); ok; at, _, ok = c.video.Indexed(c.indexed) {
			if c.indexed++; at >= c.Size() {
				return true
			}
		}
		return c.cutShort
	case "avi":
		_, _, unread := c.video.Indexed(c.indexed)
		return unread || c.cutShort || riffLength(c.Bytes(0, 8)) > c.Size()
	case "gif":
		return c.end+1 < c.Size() && !bytes.Contains(c.Bytes(c.end-1, 2), []byte(";")) // the trailer
	case "ogg":
		const longestPage = 1 << 16
		return lacksLastPage(c.Bytes(c.Size()-longestPage, longestPage))
	case "yuv4mpegpipe":
		return c.end < c.Size()
	}
	return c.cutShort || c.Complained(math.MaxInt64)
}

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

func (c *container) suspect(why string) {
	if c.damage == "" {
		c.damage = why
	}
}
