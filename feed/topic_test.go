package feed_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

type note struct{ N int }

func replay(t *testing.T, nc *nats.Conn, topic feed.Topic, sources ...string) map[string][]int {
	t.Helper()
	got := map[string][]int{}
	err := feed.Follow(t.Context(), nc, topic, feed.Subscription{Replay: true, StopAtEnd: true, Sources: sources}, func(source string, value *note) error {
		got[source] = append(got[source], value.N)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestPostsAreStoredOnceAndInOrderThroughARestart(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc := feedtest.Connect(t, server.URL)
		p, want := feedtest.Publisher(t, nc, feed.PublisherOptions{}), map[string][]int{}
		for n := range 100 {
			switch n {
			case 40:
				server.Kill()
			case 60:
				server.Start()
			}
			for _, source := range []string{"door", "yard", "door"} {
				if err := p.Post(t.Context(), feed.Events, source, fmt.Sprint("région\n", n), note{n}); err != nil {
					t.Fatal(err)
				}
			}
			want["door"], want["yard"] = append(want["door"], n), append(want["yard"], n)
		}
		if err := p.Flush(t.Context()); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, replay(t, nc, feed.Events)); diff != "" {
			t.Error(diff)
		}
		if yard, labels := replay(t, nc, feed.Events, "yard"), replay(t, nc, feed.Labels); len(yard) != 1 || len(labels) != 0 {
			t.Errorf("one source gave %v, and the other topic %v", yard, labels)
		}
	})
}

func TestLabelsMixWithCoreNATS(t *testing.T) {
	t.Parallel()
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	p := feedtest.Publisher(t, nc, feed.PublisherOptions{})
	core, err := nc.SubscribeSync("kinesix.labels.>")
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(nc.Publish("kinesix.labels.door", []byte(`{"N":1}`)), p.Post(t.Context(), feed.Labels, "door", "x", note{2}), p.Flush(t.Context())); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`{"N":1}`, `{"N":2}`} {
		if msg, err := core.NextMsg(feedtest.Deadline); err != nil || string(msg.Data) != want {
			t.Fatalf("a core subscriber got %v, %v; want %s", msg, err, want)
		}
	}
	var got []int
	err = feed.Follow(t.Context(), nc, feed.Labels, feed.Subscription{Replay: true}, func(_ string, value *note) error {
		if got = append(got, value.N); len(got) == 2 {
			return feed.ErrStop
		}
		return nil
	})
	if err != nil || !slices.Equal(got, []int{1, 2}) {
		t.Errorf("followed %v: %v", got, err)
	}
}
