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

// smallDisk gives the embedded broker a disk of 16 MiB. fill has another file take what is left of it.
func smallDisk(t *testing.T) (fill func() (path string)) {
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
	return func() string {
		if err := os.WriteFile(home.File("other"), bytes.Repeat([]byte{1}, 16<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk: %v", err)
		}
		return home.File("other")
	}
}

func TestCamerasGetTheirRoomBackAfterAFullDisk(t *testing.T) {
	fill := smallDisk(t)
	nc := feedtest.Connect(t, "")
	room := func() int64 { return feedtest.Streams(t, nc).Info(streams.Live).Config.MaxBytes }
	before, other := room(), fill()
	feedtest.Publish(t, nc, feedtest.Clip{Source: "door", Run: "r", Frames: 20, Samples: 10, Live: true}.Messages()...)
	if now := room(); now > before/4 {
		t.Fatalf("the cameras had %d bytes, and have %d of a full disk", before, now)
	}
	if err := os.Remove(other); err != nil {
		t.Fatal(err)
	}
	feedtest.Eventually(t, "the room comes back", func() bool { return room() > before*3/4 })
}

func TestFullDiskIsAnErrorThatRemovingASourceCures(t *testing.T) {
	fill := smallDisk(t)
	large := func(source string) []*feed.Message {
		return feedtest.Clip{Source: source, Run: "r", Frames: 150, Samples: 200}.Messages()
	}
	nc := feedtest.Connect(t, "")
	feedtest.Publish(t, nc, append(clip("kept"), large("old")...)...)
	fill()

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
