package embedded_test

import (
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/internal/bus/broker/embedded"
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
	listening.Go(func() {
		for conn, err := stranger.Accept(); err == nil; conn, err = stranger.Accept() {
			_, _ = io.WriteString(conn, `INFO {"server_id":"STRANGER","max_payload":1048576}`+"\r\n")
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
	if _, err := feed.Connect(t.Context(), host); err == nil {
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
