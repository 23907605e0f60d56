package feedtest

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/streams"
)

// Connect returns a connection that is closed with the test.
func Connect(tb testing.TB, url string) *nats.Conn {
	tb.Helper()
	nc, err := feed.Connect(tb.Context(), url)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(nc.Close)
	return nc
}

// Publisher returns a publisher that is closed with the test.
func Publisher(tb testing.TB, nc *nats.Conn, options feed.PublisherOptions) *feed.Publisher {
	tb.Helper()
	p, err := feed.NewPublisher(tb.Context(), nc, options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = p.Close() }) // Some tests leave messages unacknowledged.
	return p
}

// Write hands the messages to a publisher.
func Write(tb testing.TB, p *feed.Publisher, messages ...*feed.Message) {
	tb.Helper()
	for _, m := range messages {
		if err := p.Write(tb.Context(), m); err != nil {
			tb.Fatal(err)
		}
	}
}

// Publish stores the messages.
func Publish(tb testing.TB, nc *nats.Conn, messages ...*feed.Message) {
	tb.Helper()
	p := Publisher(tb, nc, feed.PublisherOptions{Lossless: true})
	Write(tb, p, messages...)
	if err := p.Flush(tb.Context()); err != nil {
		tb.Fatal(err)
	}
}

// Inbox collects what a subscriber delivers, checking it against the JSON Schema.
type Inbox struct {
	tb   testing.TB
	stop context.CancelFunc
	done chan struct{}

	mu       sync.Mutex
	messages []*feed.Message
}

// Follow subscribes until the test ends.
func Follow(tb testing.TB, nc *nats.Conn, options feed.Subscription) *Inbox {
	tb.Helper()
	subscriber, err := feed.Subscribe(tb.Context(), nc, options)
	if err != nil {
		tb.Fatal(err)
	}
	ctx, stop := context.WithCancel(tb.Context())
	in := &Inbox{tb: tb, stop: stop, done: make(chan struct{})}
	go func() {
		defer close(in.done)
		err := subscriber.Each(ctx, func(m *feed.Message) error {
			in.mu.Lock()
			defer in.mu.Unlock()
			in.messages = append(in.messages, m)
			return Validate(m.AppendJSON(nil))
		})
		if err != nil {
			tb.Errorf("subscriber: %v", err)
		}
	}()
	tb.Cleanup(func() { in.Stop() })
	return in
}

// Stored returns what a subscription delivers of the messages that are stored now.
func Stored(tb testing.TB, nc *nats.Conn, options feed.Subscription) []*feed.Message {
	tb.Helper()
	options.Replay, options.StopAtEnd = true, true
	in := Follow(tb, nc, options)
	<-in.done
	return in.Messages()
}

// Messages returns what has come so far.
func (in *Inbox) Messages() []*feed.Message {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.messages
}

// WaitFor returns the messages once there are at least n.
func (in *Inbox) WaitFor(n int) []*feed.Message {
	in.tb.Helper()
	Eventually(in.tb, "enough messages have come", func() bool { return len(in.Messages()) >= n })
	return in.Messages()
}

// Stop ends the subscription, and returns all that came.
func (in *Inbox) Stop() []*feed.Message {
	in.stop()
	<-in.done
	return in.Messages()
}

// CheckWhole fails the test unless each of so many tracks is a start, every frame
// from 0 once and in order, and a complete end.
func CheckWhole(tb testing.TB, messages []*feed.Message, tracks int) {
	tb.Helper()
	byTrack := map[feed.Track][]*feed.Message{}
	for _, m := range messages {
		byTrack[m.Track()] = append(byTrack[m.Track()], m)
	}
	if len(byTrack) != tracks {
		tb.Fatalf("got %d tracks, want %d", len(byTrack), tracks)
	}
	for _, track := range byTrack {
		start, end := track[0], track[len(track)-1]
		if start.Type != feed.TypeStart || end.Status != feed.Complete || end.Frames != len(track)-2 {
			tb.Fatalf("%s: %d messages from a %s to %+v", start.Source, len(track), start.Type, end)
		}
		for i, m := range track[1 : len(track)-1] {
			if m.Type != feed.TypeFrame || m.Frame != i || m.Missed != 0 {
				tb.Fatalf("%s: in place of frame %d came %s %d, having missed %d", m.Source, i, m.Type, m.Frame, m.Missed)
			}
		}
	}
}

// Streams returns the client of Kinesix's streams.
func Streams(tb testing.TB, nc *nats.Conn) *streams.Client {
	tb.Helper()
	js, err := streams.Open(tb.Context(), nc, 0)
	if err != nil {
		tb.Fatal(err)
	}
	return js
}

// EditStream changes a stream as an operator would.
func EditStream(tb testing.TB, nc *nats.Conn, name string, edit func(*jetstream.StreamConfig)) {
	tb.Helper()
	js := Streams(tb, nc)
	config := js.Info(name).Config
	edit(&config)
	if _, err := js.UpdateStream(tb.Context(), config); err != nil {
		tb.Fatal(err)
	}
}

// FillWithClips stores one large clip until the store is full, and returns how many
// frames were acknowledged.
func FillWithClips(tb testing.TB, nc *nats.Conn, source string) (frames int) {
	tb.Helper()
	p := Publisher(tb, nc, feed.PublisherOptions{Buffer: 100_000})
	messages := Clip{Source: source, Run: "r", Frames: 2, Samples: 200}.Messages()
	err := p.Write(tb.Context(), messages[0])
	for m := messages[2]; err == nil && frames < 10_000; frames++ {
		m.Frame = frames
		err = p.Write(tb.Context(), m)
	}
	if !errors.Is(err, feed.ErrStoreFull) || !strings.Contains(err.Error(), "reduce remove") {
		tb.Fatalf("overfilling the store: %v", err)
	}
	return int(p.Stats().Acknowledged) - 1
}
