package results

import (
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/holdback"
)

// Carrying returns a handler that passes on only the sources whose samples carry a
// group. Channels are passed on for only one bank of a run, since reduce serve stores
// them again under another. It holds back a source's messages until its first sample,
// so it must be given messages that it may keep.
func Carrying(group Group, handle func(*feed.Message) error) func(*feed.Message) error {
	gates := map[feed.Track]*holdback.Gate{}
	taken := map[[2]string]string{} // the bank, by source and run
	return func(m *feed.Message) error {
		track, run := m.Track(), [2]string{m.Source, m.Run}
		if gates[track] == nil {
			gates[track] = new(holdback.Gate)
		}
		wanted := len(m.Samples) > 0 && len(*group.Of(&m.Samples[0])) > 0
		if _, found := taken[run]; wanted && !found {
			taken[run] = m.Bank
		}
		return gates[track].Pass(m, wanted && (group == Features || taken[run] == m.Bank), handle)
	}
}
