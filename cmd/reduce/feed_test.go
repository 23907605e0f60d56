package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/feed"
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
	feedtest.Embedded(t)
	tail := feedtest.Start(t, exec.Command(testbin.Path(t, "cmd/reduce"), "tail"))
	tail.WaitForLog("Following")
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
