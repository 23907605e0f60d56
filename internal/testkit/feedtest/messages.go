// Package feedtest holds what tests of the feed share: made-up clips, a check
// against the JSON Schema, and real brokers on loopback.
package feedtest

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/kinesix/kinesix/feed"
)

var schema = sync.OnceValues(func() (*jsonschema.Schema, error) {
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(feed.JSONSchema))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("message", document); err != nil {
		return nil, err
	}
	return compiler.Compile("message")
})

// Validate checks one message against the JSON Schema.
func Validate(data []byte) error {
	compiled, err := schema()
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return err
	}
	return compiled.Validate(value)
}

// Lines validates and decodes JSON Lines.
func Lines(tb testing.TB, text string) []*feed.Message {
	tb.Helper()
	var messages []*feed.Message
	for line := range strings.Lines(text) {
		if err := Validate([]byte(line)); err != nil {
			tb.Fatalf("%v\nin %s", err, line)
		}
		m, err := feed.Decode([]byte(line))
		if err != nil {
			tb.Fatal(err)
		}
		messages = append(messages, m)
	}
	return messages
}

// Clip describes a made-up run of a source.
type Clip struct {
	Source, Run     string
	Frames, Samples int
	Live, Channels  bool
}

// Messages returns the clip's start, frames and end, with seeded random numbers.
func (c Clip) Messages() []*feed.Message {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = random.Float32() / 10
		}
		return values
	}
	message := func(kind feed.Type) *feed.Message {
		return &feed.Message{
			Schema: feed.SchemaVersion, Type: kind, Source: c.Source, Run: c.Run, Live: c.Live,
			Bank: "orthonormal@3fa1c2", Model: "default@91be07",
		}
	}
	start, end := message(feed.TypeStart), message(feed.TypeEnd)
	start.Path = c.Source + ".mp4"
	end.Frames, end.Status = c.Frames, feed.Complete

	messages := []*feed.Message{start}
	for frame := range c.Frames {
		m := message(feed.TypeFrame)
		m.Frame, m.Time, m.Width, m.Height = frame, float64(frame)/30, 640, 480
		m.Flags, m.Samples = []feed.Flag{}, []feed.Sample{}
		messages = append(messages, m)
		if frame == 0 {
			m.Flags = append(m.Flags, feed.FlagFirst)
			continue
		}
		for range c.Samples {
			s := feed.Sample{X: 640 * random.Float32(), Y: 480 * random.Float32(), Saliency: random.Float32(), Features: numbers(6)}
			if c.Channels {
				s.Channels = numbers(24)
			}
			m.Samples = append(m.Samples, s)
		}
	}
	return append(messages, end)
}
