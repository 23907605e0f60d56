package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/cmd/ingest/internal/queue"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

// queueFolder returns a folder of so many clips, each of so many frames.
func queueFolder(t *testing.T, clips, frames int) string {
	dir := t.TempDir()
	clip := cliptest.Read(t, cliptest.Make(t, "clip.mp4", fmt.Sprintf("-f lavfi -i testsrc2=160x120:30 -frames:v %d -preset ultrafast", frames)))
	for i := range clips {
		cliptest.Write(t, filepath.Join(dir, fmt.Sprintf("clip%d.mp4", i)), clip)
	}
	return dir
}

func ingestOn(t *testing.T, url string, status int, args ...string) string {
	t.Helper()
	got := testbin.Run(t, "cmd/ingest", append(args, "--nats", url)...)
	if got.Status != status {
		t.Fatalf("ingest %v: status %d, want %d\n%s%s", args, got.Status, status, got.Stdout, got.Stderr)
	}
	return got.Stdout
}

func TestQueueFromTheCommandLine(t *testing.T) {
	t.Parallel()
	url, dir := feedtest.StartServer(t).URL, queueFolder(t, 2, 10)
	cliptest.Write(t, filepath.Join(dir, "bad.mp4"), []byte("no video"))
	ingestOn(t, url, 1, "submit", "-", filepath.Join(dir, "missing.mp4"))
	ingestOn(t, url, 2, "work")
	ingestOn(t, url, 2, "work", "--root", filepath.Join(dir, "bad.mp4"))

	run := strings.TrimSpace(ingestOn(t, url, 0, "submit", dir, "--bank", "mean"))
	if list := ingestOn(t, url, 0, "queue"); strings.Count(list, "queued") != 3 {
		t.Errorf("before any work:\n%s", list)
	}
	ingestOn(t, url, 1, "work", "--root", dir, "--until-empty", "--tries", "1")
	if list := ingestOn(t, url, 1, "queue", "--wait", "--failed", "--forget", "--run", run); !strings.Contains(list, "bad.mp4: ") || strings.Contains(list, "clip0") {
		t.Errorf("the failures:\n%s", list)
	}
	ingestOn(t, url, 0, "queue", "--wait")
	feedtest.CheckWhole(t, feedtest.Stored(t, feedtest.Connect(t, url), feed.Subscription{Run: run, Bank: "mean", Sources: []string{"clip0", "clip1"}}), 2)
}

func TestClusterLosesItsLeaderAndAWorker(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for elections")
	}
	t.Parallel()
	const clips, frames = 4, 1500
	dir := queueFolder(t, clips, frames)
	servers, url := feedtest.StartCluster(t)
	nc := feedtest.Connect(t, url)
	inbox := feedtest.Follow(t, nc, feed.Subscription{Durable: "test"})

	// The next worker will come long after this duplicate window.
	stream := clipsStream(t, nc, func(config *jetstream.StreamConfig) { config.Duplicates = 100 * time.Millisecond })
	if stream.Config.Replicas != 3 {
		t.Fatalf("%d replicas", stream.Config.Replicas)
	}
	leader := servers[slices.IndexFunc(servers, func(s *feedtest.Server) bool { return s.Name == stream.Cluster.Leader })]

	ingestOn(t, url, 0, "submit", dir, "--samples", "1")
	work := func() *feedtest.Process {
		return feedtest.Start(t, exec.Command(testbin.Path(t, "cmd/ingest"), "work", "--root", dir, "--jobs", "1", "--lease", "2s", "--tries", "5", "--nats", url))
	}
	doomed := work()
	inbox.WaitFor(20)
	doomed.Kill()
	work()
	inbox.WaitFor(len(inbox.Messages()) + frames/2)
	leader.Kill()

	const messages = clips * (frames + 2)
	feedtest.CheckWhole(t, inbox.WaitFor(messages), clips)
	tries := 0
	for line := range strings.Lines(ingestOn(t, url, 0, "queue", "--wait", "--json")) {
		var record queue.Record
		if err := json.Unmarshal([]byte(line), &record); err != nil {
			t.Fatal(err)
		}
		tries += record.Tries
	}
	stored := clipsStream(t, nc, nil).State.Msgs
	t.Logf("%d tries of %d clips stored %d messages, of which %d differ", tries, clips, stored, messages)
	if stored <= messages {
		t.Error("nothing was stored twice, so the test showed nothing")
	}
	feedtest.CheckWhole(t, inbox.Stop(), clips)
	feedtest.CheckWhole(t, feedtest.Lines(t, testbin.Run(t, "cmd/reduce", "tail", "--no-follow", "--nats", url).Stdout), clips)
}

// clipsStream describes the stream of clips, after any change to it.
func clipsStream(t *testing.T, nc *nats.Conn, change func(*jetstream.StreamConfig)) *jetstream.StreamInfo {
	t.Helper()
	js := feedtest.Streams(t, nc)
	stream, err := streams.Retry(t.Context(), js, func(ctx context.Context) (jetstream.Stream, error) {
		stream, err := js.Stream(ctx, streams.Clips)
		if err != nil || change == nil {
			return stream, err
		}
		config := stream.CachedInfo().Config
		change(&config)
		return js.UpdateStream(ctx, config)
	})
	if err != nil {
		t.Fatal(err)
	}
	return stream.CachedInfo()
}
