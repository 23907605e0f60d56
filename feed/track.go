package feed

import (
	"hash/fnv"
	"math"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go"
)

// An index orders the messages of one run: the start, the frames by number,
// the end.
type index int64

const (
	atStart index = -1
	atEnd   index = math.MaxInt64
)

// afterHeader gives the index of the message before this one, where the
// numbers skip. Without it a subscriber would wait for frames that never come.
const afterHeader = "Kinesix-After"

func (m *Message) index() index {
	switch m.Type {
	case TypeStart:
		return atStart
	case TypeEnd:
		return atEnd
	}
	return index(m.Frame)
}

// usualAfter is the index of the message before m if no frame was skipped.
func (m *Message) usualAfter() index {
	if m.Type == TypeEnd {
		return index(m.Frames) - 1
	}
	return m.index() - 1
}

func (m *Message) after(header nats.Header) index {
	if text := header.Get(afterHeader); text != "" {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return index(n)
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
