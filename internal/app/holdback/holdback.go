// Package holdback delays a track's messages until its first samples, since only
// those show whether it carries the channels, the colour or the texture.
package holdback

import "github.com/kinesix/kinesix/feed"

// Gate stands before one track. The zero value is closed. reduce serve stores it
// as JSON.
type Gate struct {
	Open bool            `json:"carries,omitempty"`
	Held []*feed.Message `json:"kept,omitempty"`
}

// Pass takes the track's next message, which it may keep. The first that is wanted
// opens the gate: handle gets what was held, and everything from then on. Until
// then, samples that are not wanted discard what is held, and so does the end.
func (g *Gate) Pass(m *feed.Message, wanted bool, handle func(*feed.Message) error) error {
	g.Open = g.Open || wanted
	switch {
	case g.Open:
		for ; len(g.Held) > 0; g.Held = g.Held[1:] {
			if err := handle(g.Held[0]); err != nil {
				return err
			}
		}
		return handle(m)
	case len(m.Samples) > 0 || m.Type == feed.TypeEnd:
		g.Held = nil
	default:
		g.Held = append(g.Held, m)
	}
	return nil
}
