package embedded_test

import (
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/internal/bus/broker/embedded"
	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

func clip(source string) []*feed.Message {
	return feedtest.Clip{Source: source, Run: "r", Frames: 20, Samples: 1}.Messages()
}

func address(t *testing.T, home broker.Home) broker.Address {
	t.Helper()
	address, err := home.Address()
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func TestClientsAtOnceShareOneBrokerOnLoopback(t *testing.T) {
	home := feedtest.Embedded(t)
	ids := make([]string, 6)
	var clients sync.WaitGroup
	for i := range ids {
		clients.Go(func() {
			nc, err := feed.Connect(t.Context(), "")
			if err != nil {
				t.Error(err)
				return
			}
			ids[i] = nc.ConnectedServerId()
			nc.Close()
		})
	}
	clients.Wait()
	want := address(t, home)
	if strings.Join(ids, "") != strings.Repeat(want.ID, len(ids)) || !strings.HasPrefix(want.Host, "127.0.0.1:") {
		t.Errorf("clients reached %v, and the broker is %+v", ids, want)
	}
}

func TestExitsWhenIdleAndKeepsItsStore(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for the broker's ten idle seconds")
	}
	home := feedtest.Embedded(t)
	nc := feedtest.Connect(t, "")
	feedtest.Publish(t, nc, clip("a")...)
	nc.Close()
	feedtest.Eventually(t, "the broker leaves", func() bool {
		_, err := home.Address()
		return os.IsNotExist(err)
	})
	feedtest.CheckWhole(t, feedtest.Stored(t, feedtest.Connect(t, ""), feed.Subscription{}), 1)
}

func TestKilledBrokerIsReplacedMidClip(t *testing.T) {
	home := feedtest.Embedded(t)
	inbox := feedtest.Follow(t, feedtest.Connect(t, ""), feed.Subscription{})
	p, messages := feedtest.Publisher(t, feedtest.Connect(t, ""), feed.PublisherOptions{}), clip("a")
	feedtest.Write(t, p, messages[:10]...)
	inbox.WaitFor(5)
	process, err := os.FindProcess(address(t, home).PID)
	if err == nil {
		err = process.Kill()
	}
	if err != nil {
		t.Fatal(err)
	}
	feedtest.Write(t, p, messages[10:]...)
	feedtest.CheckWhole(t, inbox.WaitFor(len(messages)), 1)
}

func TestStrangerOnTheRecordedPortHearsNothing(t *testing.T) {
	home := feedtest.Embedded(t)
	stranger, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var listening sync.WaitGroup
	defer listening.Wait()
	defer stranger.Close()
	listening.Go(func() { // It has even learned the id of the broker that was killed.
		for conn, err := stranger.Accept(); err == nil; conn, err = stranger.Accept() {
			_, _ = io.WriteString(conn, `INFO {"server_id":"DEAD","max_payload":1048576}`+"\r\n")
			if heard, _ := io.ReadAll(conn); len(heard) > 0 {
				t.Errorf("the stranger heard %q", heard)
			}
			conn.Close()
		}
	})
	if err := home.Record(broker.Address{Host: stranger.Addr().String(), ID: "DEAD"}); err != nil {
		t.Fatal(err)
	}
	feedtest.Publish(t, feedtest.Connect(t, ""), clip("a")...)
}

func TestStoreOfVersion1OpensAndANewerOneIsRefused(t *testing.T) {
	home := feedtest.Embedded(t)
	if err := os.CopyFS(string(home), os.DirFS("testdata/store1")); err != nil {
		t.Fatal(err)
	}
	nc := feedtest.Connect(t, "")
	feedtest.CheckWhole(t, feedtest.Stored(t, nc, feed.Subscription{}), 1)
	nc.Close()
	feedtest.StopEmbedded(t, home)

	if err := os.WriteFile(home.File("version"), []byte("2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := feed.Connect(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a store of version 2: %v", err)
	}
}

func TestListenTakesOverAndNeedsCredentials(t *testing.T) {
	feedtest.Embedded(t)
	if _, err := embedded.Listen(t.Context(), "0.0.0.0:0", broker.Flags{}); err == nil || !strings.Contains(err.Error(), "credentials") {
		t.Fatalf("listening widely without credentials: %v", err)
	}
	inbox := feedtest.Follow(t, feedtest.Connect(t, ""), feed.Subscription{})

	host := feedtest.FreeHost(t)
	login := broker.Flags{URL: host, User: "ann", Password: "p@ss:/word"}
	stop, err := embedded.Listen(t.Context(), host, login)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := nats.Connect(host); err == nil {
		t.Error("a client without the password got in")
	}
	remote, err := login.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	feedtest.Publish(t, remote, clip("a")...)
	remote.Close()
	inbox.WaitFor(22)

	stop()
	feedtest.Publish(t, feedtest.Connect(t, ""), clip("b")...)
	feedtest.CheckWhole(t, inbox.WaitFor(44), 2)
}

func TestOnlyItsUserGetsIn(t *testing.T) {
	home := feedtest.Embedded(t)
	if err := os.Chmod(string(home), 0o755); err != nil {
		t.Fatal(err)
	}
	url := broker.URL(feedtest.Connect(t, ""))
	for _, login := range []nats.Option{nats.Name("nobody"), nats.Token("guess"), nats.UserInfo("", "")} {
		if _, err := nats.Connect(url, login); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("a stranger: %v", err)
		}
	}
	for _, path := range []string{string(home), home.TokenFile(broker.TokenName), home.File("broker.json")} {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	// Our programs need no telling, even if they are given the address.
	feedtest.Publish(t, feedtest.Connect(t, url), clip("a")...)

	token := address(t, home).Token
	feedtest.StopEmbedded(t, home)
	if feedtest.Connect(t, ""); address(t, home).Token != token {
		t.Error("the token changed with a restart")
	}
}

func TestLoweringTheLimitKeepsClipsAndEverybodysRoom(t *testing.T) {
	home := feedtest.Embedded(t)
	var nc *nats.Conn
	restart := func(limit string) {
		if nc != nil {
			nc.Close()
		}
		feedtest.StopEmbedded(t, home)
		t.Setenv("KINESIX_STORE_LIMIT", limit)
		nc = feedtest.Connect(t, "")
	}
	camera := func(run string) {
		feedtest.Publish(t, nc, feedtest.Clip{Source: "door", Run: run, Frames: 200, Samples: 200, Live: true}.Messages()...)
	}
	restart("")
	feedtest.Publish(t, nc, clip("a")...)
	feedtest.EditStream(t, nc, streams.Clips, func(c *jetstream.StreamConfig) { c.MaxAge = time.Hour })
	camera("1")

	restart("8MB")
	feedtest.FillWithClips(t, nc, "large")
	camera("2")
	js := feedtest.Streams(t, nc)
	clips, live := js.Info(streams.Clips), js.Info(streams.Live).State.Bytes
	if clips.State.Bytes < 4e6 || live < 1.9e6 || clips.State.Bytes+live > 8e6 || clips.Config.MaxAge != time.Hour {
		t.Errorf("%d bytes of clips, kept for %v, and %d of cameras", clips.State.Bytes, clips.Config.MaxAge, live)
	}

	restart("2MB") // less than the clips alone
	camera("3")
	feedtest.CheckWhole(t, feedtest.Stored(t, nc, feed.Subscription{Durable: "d", Sources: []string{"a"}}), 1)
	if got := feedtest.Streams(t, nc).Info(streams.Clips).State.Msgs; got != clips.State.Msgs {
		t.Errorf("%d messages of clips are left of %d", got, clips.State.Msgs)
	}

	restart("100MB")
	feedtest.Publish(t, nc, clip("b")...)
	feedtest.EditStream(t, nc, streams.Live, func(c *jetstream.StreamConfig) { c.MaxBytes = 32 << 20 })
	restart("60MB")
	if got := feedtest.Streams(t, nc).Info(streams.Live).Config.MaxBytes; got != 32<<20 {
		t.Errorf("the user's limit became %d", got)
	}
}
