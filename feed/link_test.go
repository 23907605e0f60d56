package feed_test

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// link is a TCP relay that can swallow what the server says, and be cut.
type link struct {
	url  string
	deaf atomic.Bool

	mu    sync.Mutex
	conns []net.Conn
}

func newLink(t *testing.T, server string) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	l := &link{url: "nats://" + listener.Addr().String()}
	t.Cleanup(func() {
		listener.Close()
		l.cut()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go l.relay(client, server)
		}
	}()
	return l
}

func (l *link) relay(client net.Conn, server string) {
	defer client.Close()
	upstream, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	l.mu.Lock()
	l.conns = append(l.conns, client, upstream)
	l.mu.Unlock()
	go func() {
		defer upstream.Close()
		_, _ = io.Copy(upstream, client)
	}()
	_, _ = io.Copy(unlessDeaf{client, &l.deaf}, upstream)
}

// cut drops the connections, and lets new ones work.
func (l *link) cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, conn := range l.conns {
		conn.Close()
	}
	l.conns = nil
	l.deaf.Store(false)
}

type unlessDeaf struct {
	io.Writer
	deaf *atomic.Bool
}

func (w unlessDeaf) Write(p []byte) (int, error) {
	if w.deaf.Load() {
		return len(p), nil
	}
	return w.Writer.Write(p)
}
