package rebank_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/cmd/reduce/internal/rebank"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

// serve reduces what is stored and not yet reduced.
func serve(t *testing.T, nc *nats.Conn, bank *filters.Bank) rebank.Counts {
	t.Helper()
	counts, err := rebank.Serve(t.Context(), nc, rebank.Options{
		Bank: func(model string) (*filters.Bank, error) {
			if model == "other@000000" {
				return bank, filters.ErrOtherModel // as Bank.Suits beside a loaded bank gives it
			}
			return bank, nil
		},
		From:    feed.Subscription{Replay: true, StopAtEnd: true, Durable: bank.ID()},
		Ready:   func() {},
		Skipped: func(err error) { t.Log(err) },
	})
	if err != nil {
		t.Fatal(err)
	}
	return counts
}

func TestRestartAfterEveryMessageLosesNothing(t *testing.T) {
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc, bank := feedtest.Connect(t, server.URL), filters.Laguerre()
		for _, live := range []bool{false, true} {
			clip := feedtest.Clip{Source: map[bool]string{false: "street", true: "door"}[live], Run: "r", Frames: 4, Samples: 3, Channels: true, Live: live}
			want := clip.Messages()
			for _, m := range want {
				feedtest.Publish(t, nc, m)
				serve(t, nc, bank)

				m.Bank = bank.ID()
				for i := range m.Samples {
					bank.Apply(m.Samples[i].Features, m.Samples[i].Channels)
					m.Samples[i].Channels = nil
				}
			}
			got := feedtest.Stored(t, nc, feed.Subscription{Bank: "laguerre", Sources: []string{clip.Source}})
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		}
	})
}

func TestWhatCannotBeReducedIsCountedAndSkipped(t *testing.T) {
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	clip := func(source string, channels bool) []*feed.Message {
		return feedtest.Clip{Source: source, Run: "r", Frames: 5, Samples: 2, Channels: channels}.Messages()
	}
	faulty, other := clip("faulty", true), clip("other", true)
	faulty[3].Samples[1].Channels = []float32{1, 2, 3}
	for _, m := range other {
		m.Model = "other@000000"
	}
	feedtest.Publish(t, nc, slices.Concat(faulty, other, clip("bare", false))...)
	if _, err := nc.Request(faulty[0].Subject(), []byte("[1,2"), feedtest.Deadline); err != nil {
		t.Fatal(err)
	}

	if got, want := serve(t, nc, filters.Mean()), (rebank.Counts{Reduced: 4, Bare: 4, Unsuited: 4, Malformed: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	got := feedtest.Stored(t, nc, feed.Subscription{Bank: "mean"})
	if len(got) != 6 || got[3].Missed != 1 || got[5].Frames != 4 || got[5].Status != feed.Damaged {
		t.Errorf("want the faulty clip alone, less its frame 2; got %d messages", len(got))
	}

	// One service's output is no input to another, nor to itself.
	if got := serve(t, nc, filters.Laguerre()).Reduced + serve(t, nc, filters.Mean()).Reduced; got != 4 {
		t.Errorf("reduced %d more frames, want 4", got)
	}
}

func TestStillScenes(t *testing.T) {
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	still := feedtest.Clip{Source: "still", Run: "r", Frames: 1200}.Messages()
	still[0].HasChannels = true
	bare := feedtest.Clip{Source: "bare", Run: "r", Frames: 50, Live: true}.Messages()
	feedtest.Publish(t, nc, slices.Concat(still, bare)...)
	serve(t, nc, filters.Mean())
	got := feedtest.Stored(t, nc, feed.Subscription{Bank: "mean"})
	if feedtest.CheckWhole(t, got, 1); len(got) != len(still) || got[0].HasChannels {
		t.Errorf("got %d messages from %+v", len(got), got[0])
	}
}
