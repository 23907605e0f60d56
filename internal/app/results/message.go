package results

import (
	"slices"

	"github.com/kinesix/kinesix/feed"
)

// header returns what m shares with the frames around it.
func header(m *feed.Message) feed.Message {
	return feed.Message{Schema: m.Schema, Source: m.Source, Run: m.Run, Live: m.Live, Bank: m.Bank, Model: m.Model, ContextBank: m.ContextBank, Width: m.Width, Height: m.Height}
}

func hasFlag(m *feed.Message, flag feed.Flag) bool { return slices.Contains(m.Flags, flag) }

// clone returns a copy of m that shares nothing with it.
func clone(m *feed.Message) *feed.Message {
	c := *m
	c.Flags, c.Regions, c.Samples = slices.Clone(m.Flags), slices.Clone(m.Regions), slices.Clone(m.Samples)
	if m.Motion != nil {
		c.Motion = new(*m.Motion)
	}
	if m.Background != nil {
		c.Background = new(*m.Background)
	}
	for i := range c.Samples {
		s := &c.Samples[i]
		s.Features, s.Channels, s.Colour = slices.Clone(s.Features), slices.Clone(s.Channels), slices.Clone(s.Colour)
		s.Texture, s.Context = slices.Clone(s.Texture), slices.Clone(s.Context)
	}
	return &c
}
