package feed_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

// storeBare stores chosen messages without ids, as if each came after the
// server's duplicate window.
func storeBare(t *testing.T, nc *nats.Conn, messages []*feed.Message, order ...int) {
	t.Helper()
	js := feedtest.Streams(t, nc)
	for _, i := range order {
		if _, err := js.Publish(t.Context(), messages[i].Subject(), messages[i].AppendJSON(nil)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestChoosingWhatToReceive(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc := feedtest.Connect(t, server.URL)
		same(t, nil, feedtest.Stored(t, nc, feed.Subscription{}))

		a, b, c := clip("a", 2), clip("b", 2), clip("c", 2)
		for _, m := range c {
			m.Bank, m.Run = "mean@123456", "later"
		}
		feedtest.Publish(t, nc, slices.Concat(a, b)...)
		between := time.Now()
		fromNow := feedtest.Follow(t, nc, feed.Subscription{})
		feedtest.Publish(t, nc, c...)

		same(t, c, fromNow.WaitFor(len(c)))
		same(t, c, feedtest.Stored(t, nc, feed.Subscription{Since: between}))
		same(t, c, feedtest.Stored(t, nc, feed.Subscription{Bank: "mean"}))
		same(t, c, feedtest.Stored(t, nc, feed.Subscription{Run: "later"}))
		same(t, b, feedtest.Stored(t, nc, feed.Subscription{Sources: []string{"b"}}))
		same(t, slices.Concat(a, c), feedtest.Stored(t, nc, feed.Subscription{Sources: []string{"a", "c"}}))
		same(t, nil, feedtest.Stored(t, nc, feed.Subscription{Sources: []string{"*"}}))
	})
}

func TestShardsShareTheSources(t *testing.T) {
	t.Parallel()
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	var sent, got []*feed.Message
	for i := range 30 {
		sent = append(sent, clip(fmt.Sprint("camera", i), 3)...)
	}
	feedtest.Publish(t, nc, sent...)
	for i := range 3 {
		share := feedtest.Stored(t, nc, feed.Subscription{Shard: feed.Shard{Index: i, Count: 3}, Durable: "one name"})
		if len(share) < len(sent)/6 {
			t.Errorf("shard %d got only %d of %d messages", i, len(share), len(sent))
		}
		got = append(got, share...)
	}
	feedtest.CheckWhole(t, got, 30)

	for _, text := range []string{"", "1", "3/3", "-1/3", "0/0", "a/b", "0/99999999"} {
		if new(feed.Shard).UnmarshalText([]byte(text)) == nil {
			t.Errorf("shard %q was accepted", text)
		}
	}
}

func TestDurableDropsRepeatsAcrossRestarts(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc, messages := feedtest.Connect(t, server.URL), clip("a", 6)
		for _, step := range []struct {
			stored []int
			want   []*feed.Message
		}{
			{[]int{0, 1, 2, 4}, messages[:3]},
			{[]int{0, 1, 2, 3, 4, 5}, messages[3:6]},
			{nil, nil},
			{[]int{5, 7, 6}, messages[6:]},
			{[]int{0, 1, 2, 3, 4, 5, 6, 7}, nil},
		} {
			storeBare(t, nc, messages, step.stored...)
			same(t, step.want, feedtest.Stored(t, nc, feed.Subscription{Durable: "näme.*"}))
		}
		same(t, messages, feedtest.Stored(t, nc, feed.Subscription{Durable: "another"}))
	})
}

func TestDurableResumesAtTheMessageThatFailed(t *testing.T) {
	t.Parallel()
	nc, messages := feedtest.Connect(t, feedtest.StartServer(t).URL), clip("a", 4)
	feedtest.Publish(t, nc, messages...)
	var got []*feed.Message
	options := feed.Subscription{Replay: true, StopAtEnd: true, Durable: "d", Save: func(context.Context) ([]byte, error) {
		return []byte{byte(len(got))}, nil
	}}
	failure := errors.New("failure")
	for _, step := range []struct{ verdict, want error }{{failure, failure}, {feed.ErrStop, nil}, {failure, failure}, {nil, nil}} {
		s, err := feed.Subscribe(t.Context(), nc, options)
		if err != nil {
			t.Fatal(err)
		}
		if len(got) > 0 && int(s.Saved()[0]) != len(got) {
			t.Errorf("saved %v after %d messages", s.Saved(), len(got))
		}
		err = s.Each(t.Context(), func(m *feed.Message) error {
			if step.want == nil {
				got = append(got, m)
			}
			return step.verdict
		})
		if !errors.Is(err, step.want) {
			t.Fatalf("got %v, want %v", err, step.want)
		}
	}
	same(t, messages, got)
}

func TestSecondDurableTakesOver(t *testing.T) {
	t.Parallel()
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	first, err := feed.Subscribe(t.Context(), nc, feed.Subscription{Durable: "d"})
	if err != nil {
		t.Fatal(err)
	}
	second := feedtest.Follow(t, nc, feed.Subscription{Durable: "d"})
	feedtest.Publish(t, nc, clip("a", 1)...)
	if err := first.Each(t.Context(), func(*feed.Message) error { return nil }); !errors.Is(err, feed.ErrTakenOver) {
		t.Errorf("the first subscriber: %v", err)
	}
	same(t, clip("a", 1), second.WaitFor(3))
}

func TestDurableFollowsARecreatedStream(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc := feedtest.Connect(t, server.URL)
		for _, messages := range [][]*feed.Message{clip("a", 5), clip("b", 9)} {
			feedtest.Publish(t, nc, messages...)
			same(t, messages, feedtest.Stored(t, nc, feed.Subscription{Durable: "d"}))
			if err := feedtest.Streams(t, nc).DeleteStream(t.Context(), streams.Clips); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestGapsAndMalformedMessagesAreReported(t *testing.T) {
	t.Parallel()
	nc, messages := feedtest.Connect(t, feedtest.StartServer(t).URL), clip("a", 6)
	storeBare(t, nc, messages, 0, 1, 4, 5, 7)
	if _, err := feedtest.Streams(t, nc).Publish(t.Context(), messages[0].Subject(), []byte("{oops")); err != nil {
		t.Fatal(err)
	}
	messages[4].Missed, messages[7].Missed = 2, 1
	want := []*feed.Message{messages[0], messages[1], messages[4], messages[5], messages[7]}

	malformed := 0
	same(t, want, feedtest.Stored(t, nc, feed.Subscription{Malformed: func(error) { malformed++ }}))
	if malformed != 1 {
		t.Errorf("%d malformed messages, want 1", malformed)
	}
	same(t, want, feedtest.Follow(t, nc, feed.Subscription{Replay: true}).WaitFor(len(want)))
}

func TestClipThatStartsLateHasMissedNothing(t *testing.T) {
	t.Parallel()
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	inbox := feedtest.Follow(t, nc, feed.Subscription{})
	messages := slices.Delete(clip("a", 10), 1, 8)
	feedtest.Publish(t, nc, messages[:4]...)
	same(t, messages[:4], inbox.WaitFor(4))
}
