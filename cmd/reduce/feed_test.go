package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

func madeUpClip(source string) []*feed.Message {
	return feedtest.Clip{Source: source, Run: "r", Frames: 10, Samples: 2, Channels: true}.Messages()
}

// onServer returns a function that runs reduce against the server, expecting a status.
func onServer(t *testing.T, server *feedtest.Server) func(status int, args ...string) testbin.Outcome {
	return func(status int, args ...string) testbin.Outcome {
		t.Helper()
		got := testbin.Run(t, "cmd/reduce", append(args, "--nats", server.URL)...)
		if got.Status != status {
			t.Fatalf("reduce %v: status %d, want %d\n%s", args, got.Status, status, got.Stderr)
		}
		return got
	}
}

func TestTail(t *testing.T) {
	t.Parallel()
	server := feedtest.StartServer(t)
	reduce := onServer(t, server)
	feedtest.Publish(t, feedtest.Connect(t, server.URL), slices.Concat(madeUpClip("a"), madeUpClip("b"))...)

	feedtest.CheckWhole(t, feedtest.Lines(t, reduce(0, "tail", "--no-follow", "--since", "1h").Stdout), 2)

	head := reduce(0, "tail", "--durable", "d", "--limit", "3").Stdout
	rest := reduce(0, "tail", "--durable", "d", "--no-follow").Stdout
	if n := strings.Count(head, "\n"); n != 4 {
		t.Errorf("--limit 3 gave %d lines, want a start and three frames", n)
	}
	feedtest.CheckWhole(t, feedtest.Lines(t, head+rest), 2)

	if text := reduce(0, "tail", "--no-follow", "--source", "b", "--format", "text").Stdout; !strings.HasSuffix(text, "b  end   10 frames, complete\n") {
		t.Errorf("as text:\n%s", text)
	}

	out := filepath.Join(t.TempDir(), "all.csv")
	reduce(0, "tail", "--no-follow", "--out", out)
	if data, err := os.ReadFile(out); err != nil || strings.Count(string(data), "\n") != 1+2*9*2 {
		t.Errorf("want a header and a row per sample; got %v\n%s", err, data)
	}

	for _, wrong := range [][]string{{"--shard", "2/2"}, {"--since", "yesterday"}, {"--out", out + ".xyz"}, {"--durable", "d", "--out", out}} {
		reduce(2, append([]string{"tail"}, wrong...)...)
	}
}

func TestTailFollowsTheEmbeddedBroker(t *testing.T) {
	home := feedtest.Embedded(t)
	tail := feedtest.Start(t, exec.Command(testbin.Path(t, "cmd/reduce"), "tail"))
	tail.WaitForLog("Following")
	if err := home.Dismiss(); err != nil {
		t.Fatal(err)
	}
	tail.WaitForLog("lost the broker")
	tail.WaitForLog("is back")
	feedtest.Publish(t, feedtest.Connect(t, ""), madeUpClip("a")...)
	feedtest.Eventually(t, "the end is printed", func() bool { return strings.Contains(tail.Stdout.String(), "complete") })
	if status := tail.Interrupt(); status != 0 {
		t.Errorf("status %d after Ctrl-C", status)
	}
	feedtest.CheckWhole(t, feedtest.Lines(t, tail.Stdout.String()), 1)
}

func TestListAndRemove(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		reduce := onServer(t, server)
		feedtest.Publish(t, feedtest.Connect(t, server.URL), slices.Concat(madeUpClip("a"), madeUpClip("b"), madeUpClip("c")[:3])...)

		reduce(2, "remove")
		reduce(1, "remove", "*", ">")
		reduce(0, "remove", "a")
		rows := strings.Split(strings.TrimSpace(reduce(0, "list").Stdout), "\n")
		for i, want := range []string{"b clip orthonormal 12 r complete", "c clip orthonormal 3 r unfinished"} {
			if got := strings.Join(slices.Delete(strings.Fields(rows[i+1]), 4, 6), " "); got != want {
				t.Errorf("listed %q, want %q", got, want)
			}
		}
		reduce(0, "remove", "--all")
		if left := reduce(0, "list", "--json").Stdout; left != "" {
			t.Errorf("left over: %s", left)
		}
	})
}

func TestShardedServeSurvivesBeingKilled(t *testing.T) {
	t.Parallel()
	server := feedtest.StartServer(t)
	nc := feedtest.Connect(t, server.URL)
	inbox := feedtest.Follow(t, nc, feed.Subscription{Bank: "mean"})
	serve := func(shard string) *feedtest.Process {
		return feedtest.Start(t, exec.Command(testbin.Path(t, "cmd/reduce"), "serve", "--bank", "mean", "--shard", shard, "--nats", server.URL))
	}
	first, second := serve("0/2"), serve("1/2")

	var heads, tails []*feed.Message
	for i := range 8 {
		messages := madeUpClip(fmt.Sprint("camera", i))
		heads, tails = append(heads, messages[:5]...), append(tails, messages[5:]...)
	}
	feedtest.Publish(t, nc, heads...)
	inbox.WaitFor(len(heads))
	first.Kill()
	feedtest.Publish(t, nc, tails...)
	serve("0/2")
	feedtest.CheckWhole(t, inbox.WaitFor(len(heads)+len(tails)), 8)

	if status := second.Interrupt(); status != 0 || !strings.Contains(second.Stderr.String(), "Reduced 40 frames") {
		t.Errorf("the second shard: status %d\n%s", status, second.Stderr.String())
	}
}

func TestTailFailsWhenStoredFramesAreGone(t *testing.T) {
	t.Parallel()
	server := feedtest.StartServer(t)
	reduce, nc := onServer(t, server), feedtest.Connect(t, server.URL)
	feedtest.EditStream(t, nc, streams.Live, func(c *jetstream.StreamConfig) { c.MaxMsgs = 12 })
	reduce(0, "tail", "--durable", "d", "--no-follow")
	for _, run := range []string{"1", "2"} {
		feedtest.Publish(t, nc, feedtest.Clip{Source: "door", Run: run, Frames: 10, Live: true}.Messages()...)
	}
	got := reduce(1, "tail", "--durable", "d", "--no-follow")
	if feedtest.CheckWhole(t, feedtest.Lines(t, got.Stdout), 1); !strings.Contains(got.Stderr, "12 messages") {
		t.Error(got.Stderr)
	}
	reduce(0, "tail", "--durable", "d", "--no-follow")
	reduce(2, "tail", "--durable", "d", "--no-follow", "--source", "door")
}

func TestTailLeavesNoTornLine(t *testing.T) {
	t.Parallel()
	server := feedtest.StartServer(t)
	feedtest.Publish(t, feedtest.Connect(t, server.URL), madeUpClip("a")...)
	path := filepath.Join(t.TempDir(), "f.jsonl")
	shell := func(before string, want int) string {
		t.Helper()
		got := testbin.Finish(t, exec.Command("sh", "-c", before+`; "$0" tail --no-follow --durable f --nats "$1" >> "$2"`, testbin.Path(t, "cmd/reduce"), server.URL, path))
		data, err := os.ReadFile(path)
		if err != nil || got.Status != want {
			t.Fatalf("%v, status %d\n%s", err, got.Status, got.Stderr)
		}
		return string(data)
	}
	// A limit on the file's size cuts a write short, as a full disk does.
	if n := len(feedtest.Lines(t, shell("ulimit -f 6", 1))); n == 0 || n > 10 {
		t.Errorf("%d lines fitted", n)
	}
	feedtest.CheckWhole(t, feedtest.Lines(t, shell(`printf '{"schema":1,"ty' >> "$2"`, 0)), 1)
	if text := shell(`printf 'my note' >> "$2"`, 0); !strings.HasSuffix(text, "}\nmy note\n") {
		t.Errorf("somebody else's line was not kept:\n%s", text)
	}
}

func TestServeStoresWhatItSays(t *testing.T) {
	t.Parallel()
	server := feedtest.StartServer(t)
	reduce, nc := onServer(t, server), feedtest.Connect(t, server.URL)
	feedtest.Publish(t, nc, madeUpClip("a")...)

	// This bank was learned on a real motion model, and the clip's is made up.
	if got := reduce(1, "serve", "--no-follow", "--bank", filepath.Join(testbin.Root(), "testdata", "0.1.0", "bank.json")); !strings.Contains(got.Stderr, "Reduced 0 frames") {
		t.Error(got.Stderr)
	}
	feedtest.CheckWhole(t, feedtest.Stored(t, nc, feed.Subscription{}), 1)

	for _, name := range []string{"first", "again"} {
		reduce(0, "serve", "--no-follow", "--bank", "mean", "--durable", name)
		feedtest.CheckWhole(t, feedtest.Stored(t, nc, feed.Subscription{Bank: "mean"}), 1)
		reduce(0, "remove", "--all", "--bank", "mean")
	}
}

func TestBrokerPrintsAURLThatAnyClientCanUse(t *testing.T) {
	feedtest.Embedded(t)
	keeper := feedtest.Start(t, exec.Command(testbin.Path(t, "cmd/reduce"), "broker"))
	feedtest.Eventually(t, "the URL is printed", func() bool { return strings.HasSuffix(keeper.Stdout.String(), "\n") })
	nc, err := nats.Connect(strings.TrimSpace(keeper.Stdout.String()))
	if err != nil {
		t.Fatal(err)
	}
	nc.Close()
	keeper.Kill()
}
