package feed

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

// A publisher sends a stretch, of which the broker stores any part, and then
// sends again from the first message that it knows nothing of, or from the top.
func TestSorterUndoesResends(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := []stored{{Message: &Message{Type: TypeStart}}}
		for frame := range rapid.IntRange(0, 40).Draw(t, "frames") {
			if rapid.IntRange(0, 5).Draw(t, "dropped") > 0 {
				sent = append(sent, stored{Message: &Message{Type: TypeFrame, Frame: frame}, after: sent[len(sent)-1].position()})
			}
		}
		sent = append(sent, stored{Message: &Message{Type: TypeEnd}, after: sent[len(sent)-1].position()})

		delivered := 0
		s := newSorter(true)
		s.deliver = func(m *Message) error {
			if delivered == len(sent) || m != sent[delivered].Message {
				t.Fatalf("message %d is %+v", delivered, m)
			}
			delivered++
			return nil
		}
		store := func(m stored) {
			if err := s.add(m); err != nil {
				t.Fatal(err)
			}
		}
		store(sent[0])
		for _, m := range rapid.SliceOf(rapid.SampledFrom(sent)).Draw(t, "stored") {
			store(m)
		}
		for _, m := range sent[rapid.IntRange(0, delivered).Draw(t, "resent from"):] {
			store(m)
		}
		if delivered != len(sent) || len(s.held) != 0 {
			t.Fatalf("delivered %d of %d, holding %v", delivered, len(sent), s.held)
		}
	})
}

func TestSorterForgetsOnlyIdleTracks(t *testing.T) {
	s, delivered := newSorter(false), 0
	s.deliver = func(*Message) error { delivered++; return nil }
	const clips = 5 * rememberedTracks
	for i := range clips {
		for _, source := range []string{"repeating", fmt.Sprint(i)} {
			if err := s.add(stored{Message: &Message{Type: TypeStart, Source: source}}); err != nil {
				t.Fatal(err)
			}
		}
	}
	if delivered != clips+1 || len(s.tracks) > 2*rememberedTracks {
		t.Errorf("delivered %d, remembering %d tracks", delivered, len(s.tracks))
	}
}
