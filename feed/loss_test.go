package feed_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

// losses reads what is stored, and returns what the subscriber was told is lost.
func losses(t *testing.T, nc *nats.Conn, options feed.Subscription) (lost []error) {
	t.Helper()
	options.Lost = func(err error) { lost = append(lost, err) }
	feedtest.Stored(t, nc, options)
	return lost
}

func TestDurableIsToldOfWholeRunsThatRolledOff(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc := feedtest.Connect(t, server.URL)
		feedtest.EditStream(t, nc, streams.Live, func(c *jetstream.StreamConfig) { c.MaxMsgs = 10 })
		all, door := feed.Subscription{Durable: "all"}, feed.Subscription{Durable: "door", Sources: []string{"door"}}
		expect := func(options feed.Subscription, want int) {
			t.Helper()
			if lost := losses(t, nc, options); len(lost) != want || want > 0 && !errors.Is(lost[0], streams.ErrRolledOff) {
				t.Errorf("%q was told %v, want %d losses", options.Durable, lost, want)
			}
		}
		expect(all, 0)
		// A subscriber that keeps up loses nothing when other sources roll off.
		for _, source := range []string{"a", "b", "c"} {
			expect(door, 0)
			feedtest.Publish(t, nc, camera(source, 8, 1)...)
		}
		expect(door, 0)
		expect(all, 1)
		expect(all, 0)
		expect(feed.Subscription{Durable: "newcomer"}, 0)

		// Removing a clip is the user's own doing.
		feedtest.Publish(t, nc, clip("removed", 3)...)
		if err := feedtest.Streams(t, nc).Purge(t.Context(), streams.StoredSubject{Stream: streams.Clips, Bank: "*", Source: "*"}); err != nil {
			t.Fatal(err)
		}
		expect(all, 0)
	})
}

func TestSlowSubscriberIsToldWhatOvertookIt(t *testing.T) {
	t.Parallel()
	// This server sends ten messages at a time, and ignores a request for more.
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc := feedtest.Connect(t, server.URL)
		feedtest.EditStream(t, nc, streams.Live, func(c *jetstream.StreamConfig) { c.MaxMsgs = 200 })
		feedtest.Publish(t, nc, camera("a", 198, 1)...)
		var lost []error
		s, err := feed.Subscribe(t.Context(), nc, feed.Subscription{Replay: true, Lost: func(err error) { lost = append(lost, err) }})
		if err != nil {
			t.Fatal(err)
		}
		err = s.Each(t.Context(), func(m *feed.Message) error {
			if m.Source == "a" && m.Type == feed.TypeStart {
				feedtest.Publish(t, nc, camera("b", 198, 1)...)
			}
			if m.Source == "b" {
				return feed.ErrStop
			}
			return nil
		})
		if err != nil || len(lost) == 0 || !errors.Is(lost[0], streams.ErrRolledOff) {
			t.Errorf("%v; told %v", err, lost)
		}
	}, "jetstream.limits {max_request_batch: 10}")
}

func TestOnlyPublishedFramesCountAsLost(t *testing.T) {
	t.Parallel()
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	dropping := slices.Delete(camera("dropping", 9, 1), 3, 6)
	dropping[len(dropping)-1].Frames = 6
	feedtest.Publish(t, nc, dropping...)
	storeBare(t, nc, camera("old", 5, 1), 4, 5, 6)
	storeBare(t, nc, clip("holed", 5), 0, 1, 4, 5, 6)
	if lost := losses(t, nc, feed.Subscription{}); len(lost) != 1 || !strings.HasPrefix(lost[0].Error(), "holed: 2 frames") {
		t.Error(lost)
	}
}

func TestDurableNameBelongsToOneSelection(t *testing.T) {
	t.Parallel()
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	feedtest.Stored(t, nc, feed.Subscription{Durable: "d", Sources: []string{"a", "b"}})
	for _, other := range []feed.Subscription{{}, {Sources: []string{"a"}}, {Sources: []string{"a", "b"}, Bank: "mean"}, {Sources: []string{"a", "b"}, Run: "r"}} {
		other.Durable = "d"
		if _, err := feed.Subscribe(t.Context(), nc, other); !errors.Is(err, feed.ErrOtherSelection) {
			t.Errorf("%+v: %v", other, err)
		}
	}
	feedtest.Stored(t, nc, feed.Subscription{Durable: "d", Sources: []string{"b", "a", "b"}})
}

func TestChangingTheNumberOfShardsMissesNothing(t *testing.T) {
	t.Parallel()
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	run := func(shards int) (got []*feed.Message) {
		for i := range shards {
			s, err := feed.Subscribe(t.Context(), nc, feed.Subscription{Durable: "d", StopAtEnd: true, Shard: feed.Shard{Index: i, Count: shards}})
			if err == nil {
				err = s.Each(t.Context(), func(m *feed.Message) error { got = append(got, m); return nil })
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		return got
	}
	feedtest.Publish(t, nc, clip("before", 2)...)
	same(t, nil, run(2))
	for _, shards := range []int{3, 1} {
		for i := range 6 {
			feedtest.Publish(t, nc, clip(fmt.Sprint(shards, "_", i), 2)...)
		}
		feedtest.CheckWhole(t, run(shards), 6)
	}
}
