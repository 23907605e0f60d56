package streams_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/mod/semver"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

func clip(source string) []*feed.Message {
	return feedtest.Clip{Source: source, Run: "r", Frames: 20, Samples: 200}.Messages()
}

func frames(t *testing.T, nc *nats.Conn, options feed.Subscription) (n int) {
	t.Helper()
	options.Replay, options.StopAtEnd = true, true
	s, err := feed.Subscribe(t.Context(), nc, options)
	if err == nil {
		err = s.Each(t.Context(), func(m *feed.Message) error {
			if m.Type == feed.TypeFrame && m.Frame == n {
				n++
			}
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestClipsFillTheirRoomAndNobodyElses(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]string{
		"server":  "jetstream.max_file_store: 8MB",
		"account": `no_auth_user: u, accounts {A {users: [{user: u, password: p}], jetstream {max_file: 8MB, max_bytes_required: true}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
				nc := feedtest.Connect(t, server.URL)
				stored := map[string]int{}
				var writers sync.WaitGroup
				var mu sync.Mutex
				for _, source := range []string{"a", "b", "c"} {
					writers.Go(func() {
						n := feedtest.FillWithClips(t, feedtest.Connect(t, server.URL), source)
						mu.Lock()
						defer mu.Unlock()
						stored[source] = n
					})
				}
				writers.Wait()
				if got := feedtest.Streams(t, nc).Info(streams.Clips).State; got.Bytes < 4<<20 || got.FirstSeq != 1 {
					t.Errorf("the clips hold %d bytes of 8 MiB, from message %d", got.Bytes, got.FirstSeq)
				}

				// The camera writes more than the whole store.
				feedtest.Publish(t, nc, feedtest.Clip{Source: "door", Run: "r", Frames: 400, Samples: 200, Live: true}.Messages()...)
				p := feedtest.Publisher(t, nc, feed.PublisherOptions{Lossless: true})
				if err := errors.Join(p.Post(t.Context(), feed.Events, "door", "1", 1), p.Flush(t.Context())); err != nil {
					t.Error(err)
				}
				for source, want := range stored {
					if got := frames(t, nc, feed.Subscription{Sources: []string{source}, Durable: source}); got < want {
						t.Errorf("%s has %d frames of the %d that were acknowledged", source, got, want)
					}
				}
			}, settings)
		})
	}
}

func TestLiveHistoryIsSizedFromTheStore(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		if got := feedtest.Streams(t, feedtest.Connect(t, server.URL)).Info(streams.Live).Config.MaxBytes; got < 8<<30 || got > 16<<30 {
			t.Errorf("%d bytes of a store of 64 GiB", got)
		}
	}, "jetstream.max_file_store: 64GB")
}

func TestReleasedStreamsGetSharesAndAnOperatorsLimitsStand(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc := feedtest.Connect(t, server.URL)
		feedtest.Publish(t, nc, clip("a")...)
		for _, step := range []struct{ live, clips, wantLive, wantClips int64 }{
			{1 << 30, -1, 4 << 30, 1 << 30}, // as version 0.1.0 left them
			{512 << 20, 700 << 20, 512 << 20, 700 << 20},
			{-1, 5 << 30, -1, 5 << 30},
		} {
			js := feedtest.Streams(t, nc)
			for name, limit := range map[string]int64{streams.Live: step.live, streams.Clips: step.clips} {
				config := js.Info(name).Config
				config.Description, _, _ = strings.Cut(config.Description, " (")
				config.MaxBytes, config.MaxAge = limit, time.Hour
				if _, err := js.UpdateStream(t.Context(), config); err != nil {
					t.Fatal(err)
				}
			}
			js = feedtest.Streams(t, nc)
			live, clips := js.Info(streams.Live).Config, js.Info(streams.Clips).Config
			// What the clips hold already is added to their share, and left out of the store.
			near := func(got, want int64) bool {
				return max(got-want, want-got) <= int64(js.Info(streams.Clips).State.Bytes)
			}
			if !near(live.MaxBytes, step.wantLive) || !near(clips.MaxBytes, step.wantClips) || live.MaxAge != time.Hour || clips.MaxAge != time.Hour {
				t.Errorf("from %+v:\n%+v\n%+v", step, live, clips)
			}
		}
		feedtest.CheckWhole(t, feedtest.Stored(t, nc, feed.Subscription{}), 1)
	}, "jetstream.max_file_store: 30GB")
}

func TestOperatorsLimitIsNotRaised(t *testing.T) {
	t.Parallel()
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	feedtest.EditStream(t, nc, streams.Clips, func(c *jetstream.StreamConfig) { c.MaxBytes = 500_000 })
	feedtest.FillWithClips(t, nc, "a")
	if got := feedtest.Streams(t, nc).Info(streams.Clips).Config.MaxBytes; got != 500_000 {
		t.Errorf("the limit became %d", got)
	}
}

// An older server does not restore a stream whose limit is more than it now has.
func TestClipsSurviveAServerThatRestartsWithLessRoom(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc := feedtest.Connect(t, server.URL)
		feedtest.Publish(t, nc, slices.Concat(clip("a"), clip("b"), clip("c"), clip("d"))...)
		server.Kill()
		server.Reconfigure("8GB", "8MB")
		server.Start()
		feedtest.Publish(t, nc, feedtest.Clip{Source: "door", Run: "r", Frames: 5, Samples: 1, Live: true}.Messages()...)
		feedtest.CheckWhole(t, feedtest.Stored(t, nc, feed.Subscription{Durable: "d"}), 5)
	}, "jetstream.max_file_store: 8GB")
}

func TestFirstUseOnALeafNode(t *testing.T) {
	t.Parallel()
	hub := feedtest.FreeHost(t)
	feedtest.StartServer(t, fmt.Sprintf("leafnodes {listen: %q}", hub), "jetstream.domain: hub")
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc := feedtest.Connect(t, server.URL)
		feedtest.Publish(t, nc, clip("a")[:3]...)
		if got := frames(t, nc, feed.Subscription{Durable: "d"}); got != 2 {
			t.Errorf("got %d frames", got)
		}
	}, fmt.Sprintf(`leafnodes {remotes: [{url: "nats://%s", deny_exports: ">", deny_imports: ">"}]}`, hub))
}

func TestOldClusterCanBeReadButNotPublishedTo(t *testing.T) {
	t.Parallel()
	_, url := feedtest.StartSystemCluster(t)
	nc := feedtest.Connect(t, url)
	if version := nc.ConnectedServerVersion(); semver.Compare("v"+version, *streams.OldestCluster) >= 0 {
		t.Skipf("the system's nats-server is %s", version)
	}
	if _, err := feed.NewPublisher(t.Context(), nc, feed.PublisherOptions{}); !errors.Is(err, streams.ErrOldCluster) {
		t.Error(err)
	}
	if got := feedtest.Stored(t, nc, feed.Subscription{}); len(got) != 0 {
		t.Error(got)
	}
}
