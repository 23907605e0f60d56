package feed

import (
	"hash/fnv"
	"math"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
)

// A position orders the messages of one run: the start, the frames by number,
// the end.
type position int64

const (
	atStart position = -1
	atEnd   position = math.MaxInt64
)

// afterHeader gives the position of the message before this one, where the
// numbers skip. Without it a subscriber would wait for frames that never come.
const afterHeader = "Kinesix-After"

func (m *Message) position() position {
	switch m.Type {
	case TypeStart:
		return atStart
	case TypeEnd:
		return atEnd
	}
	return position(m.Frame)
}

// usualAfter is the position of the message before m if no frame was skipped.
func (m *Message) usualAfter() position {
	if m.Type == TypeEnd {
		return position(m.Frames) - 1
	}
	return m.position() - 1
}

func (m *Message) after(header nats.Header) position {
	if text := header.Get(afterHeader); text != "" {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return position(n)
		}
	}
	if slices.Contains(m.Flags, FlagGap) { // Another publisher says that it skipped, but not how far.
		return atStart
	}
	return m.usualAfter()
}

// id is what the server knows a repeat by.
func (m *Message) id() string {
	return m.Run + "/" + m.Source + "/" + m.Bank + "/" + string(m.Type) + "/" + strconv.Itoa(m.Frame)
}

// Track is the same for all the messages of one run of one source through one
// bank, and for no others. Use it as the key of whatever a subscriber remembers.
type Track uint64

// Track returns the message's Track.
func (m *Message) Track() Track { return Track(hash(m.Run + "\x00" + m.Source + "\x00" + m.Bank)) }

func hash(text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return h.Sum64()
}
