package feed

import (
	"crypto/rand"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/file/contentid"
)

// maxName leaves room, within a file system's 255 bytes, for a number and an extension.
const maxName = 160

// SafeName makes any text fit to be one token of a subject and, on any system,
// a file's name. It keeps letters and digits of every script, "-" and "_", and
// turns the rest into "_". A safe name is returned unchanged. Different names
// can give the same result.
func SafeName(name string) string {
	safe := strings.Map(func(r rune) rune {
		if r == '-' || unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) {
			return r
		}
		return '_'
	}, name)
	if len(safe) > maxName {
		tail := fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(name)))
		cut := maxName - len(tail)
		for !utf8.RuneStart(safe[cut]) {
			cut--
		}
		return safe[:cut] + tail
	}
	if safe == "" || isWindowsDevice(safe) {
		return safe + "_"
	}
	return safe
}

func isWindowsDevice(name string) bool {
	if len(name) == 4 && '1' <= name[3] && name[3] <= '9' {
		return strings.EqualFold(name[:3], "com") || strings.EqualFold(name[:3], "lpt")
	}
	return slices.ContainsFunc([]string{"con", "prn", "aux", "nul"}, func(device string) bool {
		return strings.EqualFold(name, device)
	})
}

// NewRun returns a random value for Message.Run.
func NewRun() string { return strings.ToLower(rand.Text()[:16]) }

// BankName is the message's bank without its hash: "orthonormal" for
// "orthonormal@3fa1c2".
func (m *Message) BankName() string {
	name, _ := contentid.Split(m.Bank)
	return name
}

// Subject is where the message is published:
// kinesix.features.<clip|live>.<bank>.<source>.
func (m *Message) Subject() string {
	return streams.Subject(m.stream(), SafeName(m.BankName()), SafeName(m.Source))
}

func (m *Message) stream() string {
	if m.Live {
		return streams.Live
	}
	return streams.Clips
}
