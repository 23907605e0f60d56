package feed_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func clip(source string, frames int) []*feed.Message {
	return feedtest.Clip{Source: source, Run: "r", Frames: frames, Samples: 1}.Messages()
}

func same(t *testing.T, want, got []*feed.Message) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
}

func TestEveryFrameArrivesOnceAndInOrder(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc := feedtest.Connect(t, server.URL)
		inbox := feedtest.Follow(t, nc, feed.Subscription{})
		p := feedtest.Publisher(t, nc, feed.PublisherOptions{Buffer: 10_000, Lossless: true})
		var sources sync.WaitGroup
		for i := range 4 {
			sources.Go(func() {
				for _, m := range (feedtest.Clip{Source: fmt.Sprint("東京", i), Run: "r", Frames: 98, Samples: 2, Live: i == 0}).Messages() {
					if err := p.Write(t.Context(), m); err != nil {
						t.Error(err)
					}
				}
			})
		}
		sources.Wait()
		if got := p.Stats(); got != (feed.PublisherStats{Acknowledged: 400}) {
			t.Errorf("after the end messages: %+v", got)
		}
		feedtest.CheckWhole(t, inbox.WaitFor(400), 4)
	})
}

func TestLargeFrames(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc := feedtest.Connect(t, server.URL)
		want := feedtest.Clip{Source: "a", Run: "r", Frames: 3, Samples: 1000, Channels: true}.Messages()
		feedtest.Publish(t, nc, want...)
		same(t, want, feedtest.Stored(t, nc, feed.Subscription{}))

		huge := feedtest.Clip{Source: "b", Run: "r", Frames: 2, Samples: 4000, Channels: true}.Messages()[2]
		err := feedtest.Publisher(t, nc, feed.PublisherOptions{}).Write(t.Context(), huge)
		if err == nil || !strings.Contains(err.Error(), "fewer samples") {
			t.Errorf("a frame past the server's limit: %v", err)
		}
	})
}

func TestRunningAgainIsNoDuplicate(t *testing.T) {
	t.Parallel()
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	again, otherBank := clip("a", 5), clip("a", 5)
	for i := range again {
		again[i].Run, otherBank[i].Bank = "r2", "orthonormal@000000"
	}
	want := slices.Concat(clip("a", 5), again, otherBank)
	feedtest.Publish(t, nc, want...)
	same(t, want, feedtest.Stored(t, nc, feed.Subscription{}))
}

func TestBrokerKilledMidClip(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		inbox := feedtest.Follow(t, feedtest.Connect(t, server.URL), feed.Subscription{})
		p := feedtest.Publisher(t, feedtest.Connect(t, server.URL), feed.PublisherOptions{})
		messages := clip("a", 2000)
		feedtest.Write(t, p, messages[:1500]...)
		inbox.WaitFor(10)
		server.Kill()
		feedtest.Write(t, p, messages[1500:1700]...)
		server.Start()
		feedtest.Write(t, p, messages[1700:]...)
		feedtest.CheckWhole(t, inbox.WaitFor(len(messages)), 1)
	})
}

func TestLinkCutWithAcknowledgementsPending(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		link := newLink(t, server.Host)
		direct := feedtest.Follow(t, feedtest.Connect(t, server.URL), feed.Subscription{})
		nc := feedtest.Connect(t, link.url)
		behindLink := feedtest.Follow(t, nc, feed.Subscription{})
		p := feedtest.Publisher(t, nc, feed.PublisherOptions{})
		messages := clip("a", 200)
		feedtest.Write(t, p, messages[:50]...)
		behindLink.WaitFor(50)
		if err := p.Flush(t.Context()); err != nil {
			t.Fatal(err)
		}

		link.deaf.Store(true)
		feedtest.Write(t, p, messages[50:100]...)
		direct.WaitFor(51)
		if got := p.Stats().Unacknowledged; got != 50 {
			t.Fatalf("%d unacknowledged, want 50", got)
		}
		link.cut()
		feedtest.Write(t, p, messages[100:]...)
		feedtest.CheckWhole(t, direct.WaitFor(len(messages)), 1)
		feedtest.CheckWhole(t, behindLink.WaitFor(len(messages)), 1)
	})
}

func TestSilentBrokerFailsAClip(t *testing.T) {
	t.Parallel()
	link := newLink(t, feedtest.StartServer(t).Host)
	p := feedtest.Publisher(t, feedtest.Connect(t, link.url), feed.PublisherOptions{Patience: time.Second})
	link.deaf.Store(true)
	messages := clip("a", 3)
	feedtest.Write(t, p, messages[:4]...)
	for _, m := range []*feed.Message{messages[4], clip("b", 1)[0]} {
		if err := p.Write(t.Context(), m); err == nil || !strings.Contains(err.Error(), "acknowledged nothing") {
			t.Errorf("%s: %v", m.Type, err)
		}
	}
	if p.Close() == nil {
		t.Error("Close did not report the unacknowledged messages")
	}
}

func TestCameraDropsAndCountsWhileTheBrokerIsAway(t *testing.T) {
	t.Parallel()
	server := feedtest.StartServer(t)
	nc := feedtest.Connect(t, server.URL)
	p := feedtest.Publisher(t, nc, feed.PublisherOptions{Buffer: 5000})
	messages := feedtest.Clip{Source: "door", Run: "r", Frames: 101, Samples: 1, Live: true}.Messages()
	server.Kill()
	feedtest.Write(t, p, messages[:101]...)
	dropped := int(p.Stats().Dropped)
	if dropped < 80 || dropped > 95 {
		t.Fatalf("dropped %d frames of about 330 bytes, of 100, with room for 5000 bytes", dropped)
	}

	server.Start()
	for _, m := range messages[101:] {
		if err := p.Flush(t.Context()); err != nil {
			t.Fatal(err)
		}
		feedtest.Write(t, p, m)
	}
	got := feedtest.Stored(t, nc, feed.Subscription{})
	last, end := got[len(got)-2], got[len(got)-1]
	if last.Frame != 100 || last.Missed != dropped || !slices.Contains(last.Flags, feed.FlagGap) {
		t.Errorf("after %d drops came %+v", dropped, last)
	}
	if end.Frames != len(got)-2 || end.Missed != 0 || end.Status != feed.Damaged {
		t.Errorf("after %d frames came %+v", len(got)-2, end)
	}
}
