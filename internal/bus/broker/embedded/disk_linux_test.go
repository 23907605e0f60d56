package embedded_test

import (
	"bytes"
	"errors"
	"os"
	"syscall"
	"testing"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

func TestFullDiskIsAnErrorThatRemovingASourceCures(t *testing.T) {
	const size = 16 << 20
	home := feedtest.Embedded(t)
	if err := syscall.Mount("tmpfs", string(home), "tmpfs", 0, "size=16m"); err != nil {
		t.Skipf("cannot mount a small disk: %v", err)
	}
	t.Cleanup(func() {
		feedtest.StopEmbedded(t, home)
		if err := syscall.Unmount(string(home), syscall.MNT_DETACH); err != nil {
			t.Error(err)
		}
	})
	large := func(source string) []*feed.Message {
		return feedtest.Clip{Source: source, Run: "r", Frames: 150, Samples: 200}.Messages()
	}
	nc := feedtest.Connect(t, "")
	feedtest.Publish(t, nc, append(clip("kept"), large("old")...)...)
	if err := os.WriteFile(home.File("other"), bytes.Repeat([]byte{1}, size), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}

	var err error
	p := feedtest.Publisher(t, nc, feed.PublisherOptions{})
	for _, m := range large("new") {
		err = p.Write(t.Context(), m)
	}
	if !errors.Is(err, feed.ErrStoreFull) {
		t.Fatalf("publishing to a full disk: %v", err)
	}

	js, err := streams.Open(t.Context(), nc, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{"old", "new"} {
		if err := js.Purge(t.Context(), streams.StoredSubject{Stream: streams.Clips, Bank: "orthonormal", Source: source}); err != nil {
			t.Fatal(err)
		}
	}
	feedtest.Publish(t, nc, clip("later")...)
	feedtest.CheckWhole(t, feedtest.Stored(t, nc, feed.Subscription{}), 2)
}
