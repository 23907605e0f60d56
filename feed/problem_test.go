package feed_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

func camera(source string, frames, samples int) []*feed.Message {
	return feedtest.Clip{Source: source, Run: "r", Frames: frames, Samples: samples, Live: true}.Messages()
}

func waitForProblem(t *testing.T, p *feed.Publisher, source, words string) {
	t.Helper()
	feedtest.Eventually(t, "the problem of "+source+" is: "+words, func() bool { return strings.Contains(fmt.Sprint(p.Problem(source)), words) })
}

// denying lets its one user do all but publish to a subject.
func denying(subject string) string {
	return fmt.Sprintf(`no_auth_user: u, authorization {users: [{user: u, password: p, permissions: {publish: {deny: %q}}}]}`, subject)
}

func TestFrozenBrokerHoldsUpNoCamera(t *testing.T) {
	t.Parallel()
	server := feedtest.StartServer(t)
	// While the connection waits for a greeting it holds its lock, here for longer than the test.
	nc, err := feed.Connect(t.Context(), server.URL, nats.Timeout(time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	defer nc.Close()
	p, messages := feedtest.Publisher(t, nc, feed.PublisherOptions{}), camera("door", 3*60*30, 10)
	if err := p.Problem("door"); err != nil {
		t.Fatal(err)
	}

	thaw := sync.OnceFunc(server.Freeze())
	defer thaw()
	if err := nc.ForceReconnect(); err != nil {
		t.Fatal(err)
	}
	feedtest.Write(t, p, messages[0])
	waitForProblem(t, p, "", "the broker is away")
	rescue := time.AfterFunc(feedtest.Deadline, thaw)
	feedtest.Write(t, p, messages[1:len(messages)-1]...)
	if !rescue.Stop() {
		t.Fatal("Write waited for the broker")
	}

	thaw()
	if err := p.Flush(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := p.Stats(); got != (feed.PublisherStats{Acknowledged: int64(len(messages) - 1)}) || p.Problem("door") != nil {
		t.Errorf("after three minutes' frames: %+v, %v", got, p.Problem("door"))
	}
}

func TestRefusedCameraHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, nc *nats.Conn, words string) {
		p := feedtest.Publisher(t, nc, feed.PublisherOptions{})
		refused, other := camera("large", 20, 100), camera("door", 20, 1)
		for i := range 21 {
			feedtest.Write(t, p, refused[i], other[i])
		}
		waitForProblem(t, p, "large", words)
		if err := p.Flush(t.Context()); err != nil {
			t.Fatal(err)
		}
		feedtest.Write(t, p, other[21])
		if err := cmp.Or(p.Problem("door"), p.Problem("")); err != nil || p.Stats().Dropped < 19 {
			t.Errorf("%v, %+v", err, p.Stats())
		}
		same(t, other, feedtest.Stored(t, nc, feed.Subscription{Sources: []string{"door"}}))

		p = feedtest.Publisher(t, nc, feed.PublisherOptions{Lossless: true})
		feedtest.Write(t, p, refused[5])
		if err := p.Flush(t.Context()); !strings.Contains(fmt.Sprint(err), words) {
			t.Errorf("a lossless publisher: %v", err)
		}
	}
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc := feedtest.Connect(t, server.URL)
		feedtest.EditStream(t, nc, streams.Live, func(c *jetstream.StreamConfig) { c.MaxMsgSize = 2000 })
		check(t, nc, "message size exceeds maximum allowed")
	})
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		check(t, feedtest.Connect(t, server.URL), "Permissions Violation")
	}, denying("kinesix.features.live.*.large"))
}

func TestCameraWhoseFramesWereRefusedIsNotComplete(t *testing.T) {
	t.Parallel()
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	feedtest.EditStream(t, nc, streams.Live, func(c *jetstream.StreamConfig) { c.MaxMsgSize = 2000 })
	feedtest.Write(t, feedtest.Publisher(t, nc, feed.PublisherOptions{}), camera("large", 5, 100)...)
	got := feedtest.Stored(t, nc, feed.Subscription{Lost: func(error) {}})
	if end := got[len(got)-1]; end.Status != feed.Damaged || !strings.HasPrefix(end.Error, "4 messages were not stored") {
		t.Errorf("it ended %+v", end)
	}
}

func TestDeniedPermissionIsNamed(t *testing.T) {
	t.Parallel()
	for _, subject := range []string{"kinesix.features.clip.>", "$JS.API.STREAM.INFO.>", "$JS.API.CONSUMER.CREATE.>", "$JS.API.CONSUMER.MSG.NEXT.>", "$KV.>"} {
		t.Run(subject, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), feedtest.Deadline)
			defer cancel()
			nc := feedtest.Connect(t, feedtest.StartServer(t, denying(subject)).URL)
			err := func() error {
				p, err := feed.NewPublisher(ctx, nc, feed.PublisherOptions{})
				if err != nil {
					return err
				}
				defer p.Close()
				if err := cmp.Or(p.Write(ctx, clip("a", 1)[0]), p.Flush(ctx)); err != nil {
					return err
				}
				s, err := feed.Subscribe(ctx, nc, feed.Subscription{Replay: true, Durable: "d"})
				if err != nil {
					return err
				}
				return s.Each(ctx, func(*feed.Message) error { return feed.ErrStop })
			}()
			if !errors.Is(err, nats.ErrPermissionViolation) || !strings.Contains(err.Error(), strings.TrimSuffix(subject, ">")) {
				t.Error(err)
			}
		})
	}
}

func TestStreamThatIsDeletedUnderACameraComesBack(t *testing.T) {
	t.Parallel()
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	p, messages := feedtest.Publisher(t, nc, feed.PublisherOptions{Lossless: true}), camera("door", 5, 1)
	if err := feedtest.Streams(t, nc).DeleteStream(t.Context(), streams.Live); err != nil {
		t.Fatal(err)
	}
	if _, err := nc.Subscribe("kinesix.features.>", func(*nats.Msg) {}); err != nil {
		t.Fatal(err)
	}
	feedtest.Write(t, p, messages...)
	same(t, messages, feedtest.Stored(t, nc, feed.Subscription{}))
}

func TestRemovedRunCanBeStoredAgainAtOnce(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		nc, messages := feedtest.Connect(t, server.URL), clip("a", 30)
		for range 3 {
			feedtest.Publish(t, nc, slices.Concat(messages, messages)...)
			js := feedtest.Streams(t, nc)
			if got := js.Info(streams.Clips).State.Msgs; got != 32 {
				t.Errorf("%d messages are stored, want each once", got)
			}
			same(t, messages, feedtest.Stored(t, nc, feed.Subscription{}))
			if err := js.Purge(t.Context(), streams.StoredSubject{Stream: streams.Clips, Bank: "*", Source: "a"}); err != nil {
				t.Fatal(err)
			}
		}
	})
}
