package video

import (
	"io"
	"math"

	"github.com/kinesix/kinesix/video/internal/libav"
)

const transportPacket = 188 // bytes; some streams add 4 or 16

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
// transport stream's counter jump, but a key frame follows a seam at once, and
// either the counter starts afresh or no time is missing.
func (c *container) lostInTransport(p libav.Packet) bool {
	const lag = 2 // the demuxer marks a packet this far before the jump
	step := float64(p.Stamp-c.latest) * c.video.Tick
	if p.Key || p.Stamp > c.latest {
		c.latest = p.Stamp
	}
	switch {
	case c.sinceGlitch > 0 && p.Key:
		c.sinceGlitch = 0
		return c.Complained(p.Offset+transportPacket) && step*c.video.Rate > 1.5 && step < longStep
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
		c.suspect("the file is cut short, or cannot be read to its end")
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
		return size%transportPacket != 0 && size%(transportPacket+4) != 0 && size%(transportPacket+16) != 0
	case "mov":
		for at, _, ok := c.video.Indexed(c.indexed); ok; at, _, ok = c.video.Indexed(c.indexed) {
			if c.indexed++; at >= c.Size() {
				return true
			}
		}
		return c.cutShort
	case "avi":
		_, _, unread := c.video.Indexed(c.indexed)
		head, _ := c.From(0).Peek(8)
		return unread || c.cutShort || riffLength(head) > c.Size()
	case "gif":
		return gifBreaksOff(c.From(0))
	case "ogg":
		const longestPage = 1 << 16
		tail, _ := io.ReadAll(c.From(c.Size() - longestPage))
		return lacksLastPage(tail)
	case "yuv4mpegpipe":
		return c.end < c.Size()
	}
	return c.cutShort || c.Complained(math.MaxInt64)
}

func (c *container) suspect(why string) {
	if c.damage == "" {
		c.damage = why
	}
}
