package saved

import (
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/export"
)

// Carrying returns a handler that passes on only the sources whose samples carry a
// group. Channels are passed on for only one bank of a run, since reduce serve stores
// them again under another. It holds back a source's messages until its first sample,
// so it must be given messages that it may keep.
func Carrying(group export.Group, handle func(*feed.Message) error) func(*feed.Message) error {
	held := map[track][]*feed.Message{}
	wanted := map[track]bool{}
	taken := map[track]bool{} // without the bank
	return func(m *feed.Message) error {
		key, run := track{m.Source, m.Run, m.Bank}, track{m.Source, m.Run, ""}
		if _, decided := wanted[key]; !decided {
			if len(m.Samples) == 0 {
				held[key] = append(held[key], m)
				return nil
			}
			wanted[key] = len(*group.Of(&m.Samples[0])) > 0 && (!taken[run] || group == export.Features)
			taken[run] = taken[run] || wanted[key]
		}
		messages := held[key]
		if delete(held, key); !wanted[key] {
			return nil
		}
		for _, m := range append(messages, m) {
			if err := handle(m); err != nil {
				return err
			}
		}
		return nil
	}
}
