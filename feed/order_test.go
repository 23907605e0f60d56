package feed

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

// A publisher sends a stretch, of which the broker stores any part, and then
// sends again from the first message that it knows nothing of, or from the top.
func TestSorterUndoesResends(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sent := []stored{{Message: &Message{Type: TypeStart}, after: atStart - 1}}
		for frame := range rapid.IntRange(0, 40).Draw(t, "frames") {
			if rapid.IntRange(0, 5).Draw(t, "dropped") > 0 {
				sent = append(sent, stored{Message: &Message{Type: TypeFrame, Frame: frame}, after: sent[len(sent)-1].index()})
			}
		}
		sent = append(sent, stored{Message: &Message{Type: TypeEnd}, after: sent[len(sent)-1].index()})

		delivered := 0
		s := newSorter(true, func(err error) { t.Fatal(err) })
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
		if delivered != len(sent) || len(s.waiting) != 0 {
			t.Fatalf("delivered %d of %d, holding %v", delivered, len(sent), s.waiting)
		}
	})
}

func TestSorterForgetsOnlyIdleTracks(t *testing.T) {
	s, delivered := newSorter(false, func(err error) { t.Error(err) }), 0
	s.deliver = func(*Message) error { delivered++; return nil }
	const clips = 5 * rememberedTracks
	for i := range clips {
		for _, source := range []string{"repeating", fmt.Sprint(i)} {
			if err := s.add(stored{Message: &Message{Type: TypeStart, Source: source}, after: atStart - 1}); err != nil {
				t.Fatal(err)
			}
		}
	}
	if delivered != clips+1 || s.tracks.Len() > rememberedTracks {
		t.Errorf("delivered %d, remembering %d tracks", delivered, s.tracks.Len())
	}
}

func TestMissingFrameIsWaitedForAndThenCounted(t *testing.T) {
	for live, patience := range map[bool]time.Duration{true: 10 * time.Second, false: 24 * time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			var got []*Message
			var lost error
			r := &reader{sorter: newSorter(true, func(err error) { lost = err })}
			r.deliver = func(m *Message) error { got = append(got, m); return nil }
			s := &Subscriber{}
			take := func(m stored) {
				if err := s.take(delivery{from: r, stored: m}); err != nil {
					t.Fatal(err)
				}
			}
			for i, frame := range []int{0, 2} { // The broker's clock is an hour behind ours.
				at := streams.Cursor{Sequence: uint64(i + 1), Time: time.Now().Add(-time.Hour)}
				take(stored{Message: &Message{Type: TypeFrame, Frame: frame, Live: live}, after: index(frame - 1), at: at})
			}

			time.Sleep(patience)
			if take(stored{at: r.After}); len(got) != 1 {
				t.Fatalf("frame 1 was given up within %v", patience)
			}
			time.Sleep(time.Second)
			if take(stored{at: r.After}); len(got) != 2 || got[1].Missed != 1 || lost == nil {
				t.Fatalf("after %v came %+v", patience, got)
			}
		})
	}
}
