package video

import (
	"bytes"
	"slices"

	"github.com/kinesix/kinesix/video/internal/libav"
)

// schedule foretells a stream's frames from its packets, without decoding them.
type schedule struct {
	due []int64 // the frames' timestamps, sorted
	// doubt is set once a packet has no timestamp, or may change the picture's format.
	doubt bool

	packets int
	header  []byte
}

func (s *schedule) add(codec string, p packet) {
	s.packets++
	if find := sequenceHeaders[codec]; find != nil {
		if header := find(p.Data); len(header) > 0 && !bytes.Equal(header, s.header) {
			s.header, s.doubt = bytes.Clone(header), s.doubt || s.packets > 1
		}
	}
	if p.Timestamp == libav.NoTimestamp || p.NewExtradata && s.packets > 1 {
		s.doubt = true
	}
	if !p.Discard {
		s.due = insertSorted(s.due, p.Timestamp)
	}
}

func insertSorted(stamps []int64, stamp int64) []int64 {
	place, _ := slices.BinarySearch(stamps, stamp)
	return slices.Insert(stamps, place, stamp)
}
