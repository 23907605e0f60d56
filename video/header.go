package video

import (
	"bytes"
	"encoding/binary"
)

// sequenceHeaders lists the codecs whose changes of size, pixel format or pixel
// shape can be seen without decoding. Each function returns the bytes of a packet
// that state these, or nil if it has none.
var sequenceHeaders = map[string]func(packet []byte) []byte{
	"h264":       func(packet []byte) []byte { return firstUnit(nalUnits(packet), nalKinds["h264"]) },
	"hevc":       func(packet []byte) []byte { return firstUnit(nalUnits(packet), nalKinds["hevc"]) },
	"mpeg1video": mpegHeader,
	"mpeg2video": mpegHeader,
	"mpeg4": func(packet []byte) []byte {
		return firstUnit(startCodeUnits(packet), func(code byte) (header, picture bool) { return code>>4 == 2, code == 0xb6 })
	},
	"vp8": func(packet []byte) []byte {
		if len(packet) < 10 || packet[0]&1 != 0 { // only a key frame has a size
			return nil
		}
		return packet[6:10]
	},
	"prores": func(packet []byte) []byte { return packet[min(16, len(packet)):min(22, len(packet))] },

	// The container fixes the picture of these.
	"rawvideo": noHeader, "ffv1": noHeader, "huffyuv": noHeader, "ffvhuff": noHeader, "utvideo": noHeader,
	"msmpeg4v2": noHeader, "msmpeg4v3": noHeader, "wmv1": noHeader, "wmv2": noHeader, "cinepak": noHeader,
}

// nalKinds tell a unit's kind from its first byte.
var nalKinds = map[string]func(code byte) (header, picture bool){
	"h264": func(code byte) (bool, bool) { return code&0x1f == 7, code&0x1f == 1 || code&0x1f == 5 },
	"hevc": func(code byte) (bool, bool) { return code>>1 == 33, code>>1 < 32 },
}

// hasHole finds the run of zeros that a bad sector or an unfinished download leaves.
// H.264 and HEVC forbid one inside picture data, but often decode it without a word.
func hasHole(codec string, packet []byte) bool {
	var zeros [32]byte
	classify := nalKinds[codec]
	if classify == nil || !bytes.Contains(packet, zeros[:]) {
		return false
	}
	for units := nalUnits(packet); units.advance(); {
		if _, picture := classify(units.rest[0]); picture && bytes.Contains(bytes.TrimRight(units.current(), "\x00"), zeros[:]) {
			return true
		}
	}
	return false
}

func noHeader([]byte) []byte { return nil }

func mpegHeader(packet []byte) []byte {
	header := firstUnit(startCodeUnits(packet), func(code byte) (header, picture bool) { return code == 0xb3, code == 0 })
	return header[:min(5, len(header))] // the bit rate and the matrices that follow may vary
}

// firstUnit returns the header that comes before the packet's picture data, if any.
func firstUnit(units units, classify func(code byte) (header, picture bool)) []byte {
	for units.advance() {
		if header, picture := classify(units.rest[0]); header {
			return units.current()
		} else if picture {
			break
		}
	}
	return nil
}

var startCode = []byte{0, 0, 1}

// units steps through the units of a packet without searching the last one, which
// is the large one.
type units struct {
	rest []byte // from the start of the current unit
	// counted is set if each unit follows its length, and not a start code.
	counted bool
	length  int
}

func startCodeUnits(packet []byte) units { return units{rest: packet} }

// nalUnits tells the two framings apart by whether lengths add up to the packet's.
func nalUnits(packet []byte) units {
	rest := packet
	for len(rest) > 4 && int(binary.BigEndian.Uint32(rest)) <= len(rest)-4 {
		rest = rest[4+binary.BigEndian.Uint32(rest):]
	}
	return units{rest: packet, counted: len(rest) == 0}
}

func (u *units) advance() bool {
	if !u.counted {
		_, u.rest, _ = bytes.Cut(u.rest, startCode)
	} else if u.rest = u.rest[u.length:]; len(u.rest) > 0 {
		u.length, u.rest = int(binary.BigEndian.Uint32(u.rest)), u.rest[4:]
	}
	return len(u.rest) > 0
}

func (u *units) current() []byte {
	if u.counted {
		return u.rest[:u.length]
	}
	unit, _, _ := bytes.Cut(u.rest, startCode)
	return bytes.TrimRight(unit, "\x00")
}
