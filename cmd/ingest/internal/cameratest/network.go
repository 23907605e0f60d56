package cameratest

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Link is a network in front of a camera.
type Link struct {
	// Host stands in for the camera's.
	Host string
	// BytesPerSecond, unless 0, limits what the camera can send.
	BytesPerSecond atomic.Int64
}

// StartLink forwards connections to a host until the test ends.
func StartLink(tb testing.TB, host string) *Link {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	l := &Link{Host: listener.Addr().String()}
	var forwarding sync.WaitGroup
	forwarding.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", host)
			if err != nil {
				near.Close()
				continue
			}
			forwarding.Go(func() { _, _ = io.Copy(far, near); far.Close() })
			forwarding.Go(func() { l.throttle(near, far); near.Close() })
		}
	})
	tb.Cleanup(func() { listener.Close(); forwarding.Wait() })
	return l
}

// throttle makes up for sleeping too long, so that a busy machine does not slow the link further.
func (l *Link) throttle(to io.Writer, from io.Reader) {
	for packet, due := make([]byte, 500), time.Now(); ; {
		asked := time.Now()
		n, err := from.Read(packet)
		if _, failed := to.Write(packet[:n]); err != nil || failed != nil {
			return
		}
		if limit := l.BytesPerSecond.Load(); limit > 0 {
			due = due.Add(time.Since(asked) + time.Duration(n)*time.Second/time.Duration(limit))
			time.Sleep(time.Until(due))
		} else {
			due = time.Now()
		}
	}
}
