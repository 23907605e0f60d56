package video

import (
	"bytes"
	"encoding/binary"
	"iter"
)

// sequenceHeaders lists the codecs whose changes of size, pixel format or pixel
// shape can be seen without decoding. Each function returns the bytes of a packet
// that state these, or nil if it has none.
var sequenceHeaders = map[string]func(packet []byte) []byte{
	"h264":       func(packet []byte) []byte { return firstUnit(packet, isCounted(packet), nalKinds["h264"]) },
	"hevc":       func(packet []byte) []byte { return firstUnit(packet, isCounted(packet), nalKinds["hevc"]) },
	"mpeg1video": mpegHeader,
	"mpeg2video": mpegHeader,
	"mpeg4": func(packet []byte) []byte {
		return firstUnit(packet, false, func(code byte) (header, picture bool) { return code>>4 == 2, code == 0xb6 })
	},
	"vp8": func(packet []byte) []byte {
		if len(packet) < 10 || packet[0]&1 != 0 { // only a key frame has a size
			return nil
		}
		return packet[6:10]
	},
	"prores": func(packet []byte) []byte { return packet[min(16, len(packet)):min(25, len(packet))] },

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
	counted := isCounted(packet)
	for unit := range units(packet, counted) {
		if _, picture := classify(unit[0]); picture && bytes.Contains(trimUnit(unit, counted), zeros[:]) {
			return true
		}
	}
	return false
}

// isEntryPoint reports whether decoding can begin at a packet and at once give whole
// pictures. With H.264's intra refresh, a key packet only begins to rebuild one.
func isEntryPoint(codec string, p packet) bool {
	if !p.Key || codec != "h264" {
		return p.Key
	}
	for unit := range units(p.Data, isCounted(p.Data)) {
		if _, picture := nalKinds[codec](unit[0]); picture {
			// The codes for "first macroblock 0" and then "slice type 2" or "7", which are I.
			return len(unit) > 1 && (unit[1]>>4 == 0b1_011 || unit[1] == 0b1_0001000)
		}
	}
	return false
}

// isShown reports whether a packet surely gives a frame.
func isShown(codec string, packet []byte) bool {
	switch codec {
	case "vp8":
		return packet[0]&0x10 != 0
	case "mpeg4":
		return len(packet) > 8 // a picture that is "not coded" has only its header
	}
	return true
}

func noHeader([]byte) []byte { return nil }

func mpegHeader(packet []byte) []byte {
	header := firstUnit(packet, false, func(code byte) (header, picture bool) { return code == 0xb3, code == 0 })
	return header[:min(5, len(header))] // the bit rate and the matrices that follow may vary
}

// firstUnit returns the header that comes before the packet's picture data, if any.
func firstUnit(packet []byte, counted bool, classify func(code byte) (header, picture bool)) []byte {
	for unit := range units(packet, counted) {
		if header, picture := classify(unit[0]); header {
			return trimUnit(unit, counted)
		} else if picture {
			break
		}
	}
	return nil
}

var startCode = []byte{0, 0, 1}

// isCounted reports whether each NAL unit follows its length, as in MP4, and not a start code.
func isCounted(packet []byte) bool {
	for len(packet) > 4 && int(binary.BigEndian.Uint32(packet)) <= len(packet)-4 {
		packet = packet[4+binary.BigEndian.Uint32(packet):]
	}
	return len(packet) == 0
}

// units gives a packet's units. Those that follow start codes run on to the packet's
// end, so that the last and largest need not be searched: see trimUnit.
func units(packet []byte, counted bool) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(packet) > 0 {
			var unit []byte
			if counted {
				end := 4 + binary.BigEndian.Uint32(packet)
				unit, packet = packet[4:end], packet[end:]
			} else {
				_, packet, _ = bytes.Cut(packet, startCode)
				unit = packet
			}
			if len(unit) > 0 && !yield(unit) {
				return
			}
		}
	}
}

func trimUnit(unit []byte, counted bool) []byte {
	if !counted {
		unit, _, _ = bytes.Cut(unit, startCode)
	}
	return bytes.TrimRight(unit, "\x00")
}
