package video

import (
	"cmp"

	"github.com/kinesix/kinesix/video/internal/libav"
)

const transportPacket = 188 // bytes; some streams add 4 or 16

// lostBefore reports whether data is missing from a packet or just before it.
func (d *demuxer) lostBefore(p libav.Packet) bool {
	switch d.Format {
	case "mpegts":
		return d.lostInTransport(p)
	case "avi":
		return d.skippedIndex(p.Offset) || p.Corrupt
	case "mov":
		return p.Corrupt
	}
	return d.LoggedError(p.Offset) || p.Corrupt
}

// lostInTransport tells lost packets from the seam of two joined files. Both make a
// transport stream's counter jump, but a key frame follows a seam at once, and
// either the counter starts afresh or no time is missing.
func (d *demuxer) lostInTransport(p libav.Packet) bool {
	const lag = 2 // the demuxer marks a packet this far before the jump
	step := float64(p.Timestamp-d.latest) * d.video.TimeBase
	if p.Key || p.Timestamp > d.latest {
		d.latest = p.Timestamp
	}
	switch {
	case d.sinceGlitch > 0 && p.Key:
		d.sinceGlitch = 0
		return d.LoggedError(p.Offset+transportPacket) && step*d.video.Rate > 1.5 && step < longStep
	case d.sinceGlitch == lag:
		d.sinceGlitch = 0
		return true
	case d.sinceGlitch > 0 || p.Corrupt:
		d.sinceGlitch++
	}
	return false
}

// skippedIndex reports whether FFmpeg has silently skipped packets that an AVI's index
// lists. FFmpeg times an AVI by counting packets, so after a skip its timestamps are
// too early, and we take them from the index.
func (d *demuxer) skippedIndex(offset int64) bool {
	passed := 0
	for ; ; d.nextEntry++ {
		at, stamp, ok := d.video.IndexEntry(d.nextEntry)
		if !ok || at > offset {
			break
		}
		if passed++; passed > 1 || d.skipped {
			d.skipped = true
			d.SetDTS(stamp)
		}
	}
	return passed > 1
}

func (d *demuxer) checkEnd(failed bool) {
	if failed || d.isTruncated() {
		d.markDamaged("the file is cut short, or cannot be read to its end")
	}
	for _, offset := range d.otherVideo {
		if d.Format == "mpegts" && offset > d.lastVideo {
			d.markDamaged("the file goes on in another video stream, which was not read")
		}
	}
}

func (d *demuxer) markDamaged(why string) {
	d.damage = cmp.Or(d.damage, why)
}
