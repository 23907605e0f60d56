//go:build unix

package streams_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/mod/semver"
	"golang.org/x/sync/errgroup"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

// TestClusterKeepsWhatItAcknowledged is the trial by which the oldest cluster was chosen.
func TestClusterKeepsWhatItAcknowledged(t *testing.T) {
	program := os.Getenv("KINESIX_NATS_SERVER")
	if program == "" {
		t.Skip("takes a minute; set KINESIX_NATS_SERVER to the nats-server to try")
	}
	defer func(was string) { *streams.OldestCluster = was }(*streams.OldestCluster)
	*streams.OldestCluster = "v2.0.0"
	servers, url := feedtest.StartClusterOf(t, program, "jetstream.max_file_store: 48MB") // so that the stream has to grow
	c := &cluster{t, servers, feedtest.Streams(t, feedtest.Connect(t, url))}
	stop := c.publish(url)
	// A server is away for long enough to be replaced, and the next fails while it is catching up.
	const away, between = 8 * time.Second, time.Second
	for range 2 {
		time.Sleep(between)
		leader := c.leader()
		leader.Kill()
		time.Sleep(away)
		leader.Start()

		time.Sleep(between)
		thaw := c.leader().Freeze()
		time.Sleep(away)
		thaw()
	}
	time.Sleep(between)
	acknowledged := stop()

	// Replicas can differ, and any of them may lead tomorrow.
	read := map[string]bool{}
	for tries := 0; len(read) < len(servers) && tries < 20; tries++ {
		if leader := c.leader().Name; !read[leader] {
			read[leader] = true
			if lost := slices.DeleteFunc(slices.Clone(acknowledged), c.stored()); len(lost) > 0 {
				t.Errorf("led by %s, it has lost %d of %d acknowledged messages", leader, len(lost), len(acknowledged))
			}
		}
		c.handOver(servers[tries%len(servers)])
	}
	t.Logf("%d messages were acknowledged, and looked for on %d servers", len(acknowledged), len(read))
}

type cluster struct {
	t       *testing.T
	servers []*feedtest.Server
	js      *streams.Client
}

// publish has four clips stored at 50 frames a second each. stop returns the frames that were acknowledged.
func (c *cluster) publish(url string) (stop func() []string) {
	ctx, cancel := context.WithCancel(c.t.Context())
	var writers sync.WaitGroup
	frames := make([][]string, 4)
	for i := range frames {
		p := feedtest.Publisher(c.t, feedtest.Connect(c.t, url), feed.PublisherOptions{Patience: feedtest.Deadline})
		m := feedtest.Clip{Source: fmt.Sprint(i), Run: "r", Frames: 2, Samples: 10}.Messages()[2]
		writers.Go(func() {
			var err error
			for m.Frame = 0; err == nil && ctx.Err() == nil; m.Frame++ {
				err, frames[i] = p.Write(c.t.Context(), m), append(frames[i], name(m))
				time.Sleep(20 * time.Millisecond)
			}
			if err := cmp.Or(err, p.Flush(c.t.Context())); err != nil {
				c.t.Errorf("publishing: %v", err)
			}
			frames[i] = frames[i][:p.Stats().Acknowledged]
		})
	}
	return func() []string {
		cancel()
		writers.Wait()
		return slices.Concat(frames...)
	}
}

func name(m *feed.Message) string { return fmt.Sprint(m.Source, "/", m.Frame) }

func (c *cluster) info() *jetstream.StreamInfo {
	info, err := streams.Retry(c.t.Context(), c.js, func(ctx context.Context) (*jetstream.StreamInfo, error) {
		stream, err := c.js.Stream(ctx, streams.Clips)
		if err != nil || stream.CachedInfo().Cluster.Leader == "" {
			return nil, fmt.Errorf("no leader: %s", fmt.Sprint(err))
		}
		return stream.CachedInfo(), nil
	})
	if err != nil {
		c.t.Fatal(err)
	}
	return info
}

func (c *cluster) leader() *feedtest.Server {
	name := c.info().Cluster.Leader
	return c.servers[slices.IndexFunc(c.servers, func(s *feedtest.Server) bool { return s.Name == name })]
}

// handOver asks for another leader. Before version 2.11 a server takes no wish for which.
func (c *cluster) handOver(to *feedtest.Server) {
	var wish []byte
	if semver.Compare("v"+c.js.Conn().ConnectedServerVersion(), "v2.11.0") >= 0 {
		wish = fmt.Appendf(nil, `{"placement":{"preferred":%q}}`, to.Name)
	}
	_, _ = c.js.Conn().Request("$JS.API.STREAM.LEADER.STEPDOWN."+streams.Clips, wish, streams.Timeout) // The caller asks again.
	time.Sleep(time.Second)
}

// stored asks the leader for each message, since a consumer may read from any replica.
func (c *cluster) stored() func(frame string) bool {
	js, err := c.js.Conn().JetStream()
	if err != nil {
		c.t.Fatal(err)
	}
	var frames sync.Map
	var readers errgroup.Group
	readers.SetLimit(32)
	for sequence := range c.info().State.LastSeq {
		readers.Go(func() error {
			return c.js.Do(c.t.Context(), func(ctx context.Context) error {
				msg, err := js.GetMsg(streams.Clips, sequence+1, nats.Context(ctx))
				if errors.Is(err, nats.ErrMsgNotFound) {
					return nil
				} else if err != nil {
					return err
				}
				m, err := feed.Decode(msg.Data)
				if err == nil {
					frames.Store(name(m), true)
				}
				return err
			})
		})
	}
	if err := readers.Wait(); err != nil {
		c.t.Fatal(err)
	}
	return func(frame string) bool { _, ok := frames.Load(frame); return ok }
}
