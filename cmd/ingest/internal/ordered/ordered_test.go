package ordered_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/cmd/ingest/internal/ordered"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/pipeline"
)

func TestAnyInterleavingComesOutInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var names []string
		var want, got []byte
		var pending [][]*feed.Message
		for i := range rapid.IntRange(1, 5).Draw(t, "sources") {
			name := fmt.Sprint("clip", i)
			names = append(names, name)
			if rapid.IntRange(0, 5).Draw(t, "never runs") == 0 {
				continue
			}
			// Long paths take some sources past what is held in memory.
			path := strings.Repeat("p", rapid.SampledFrom([]int{1, 1, 1, 300_000}).Draw(t, "path"))
			messages := []*feed.Message{{Type: feed.TypeStart, Path: path}}
			for frame := range rapid.IntRange(0, 4).Draw(t, "frames") {
				messages = append(messages, &feed.Message{Type: feed.TypeFrame, Frame: frame, Width: 4, Height: 3})
			}
			messages = append(messages, &feed.Message{Type: feed.TypeEnd, Status: feed.Complete})
			for _, m := range messages {
				m.Schema, m.Source, m.Run, m.Bank, m.Model = feed.SchemaVersion, name, "run", "mean@000000", "default@000000"
				want = m.AppendJSON(want)
			}
			pending = append(pending, messages)
		}

		sink := ordered.New(pipeline.SinkFunc(func(_ context.Context, m *feed.Message) error {
			got = m.AppendJSON(got)
			return nil
		}), names)
		for len(pending) > 0 {
			i := rapid.IntRange(0, len(pending)-1).Draw(t, "next")
			if err := sink.Write(t.Context(), pending[i][0]); err != nil {
				t.Fatal(err)
			}
			if pending[i] = pending[i][1:]; len(pending[i]) == 0 {
				pending = slices.Delete(pending, i, i+1)
			}
		}
		if err := sink.Flush(t.Context()); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%d bytes in another order than the %d wanted (%v)", len(got), len(want), err)
		}
	})
}
