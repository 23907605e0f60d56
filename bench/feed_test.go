package bench

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

// feedClip is a 640x480 H.264 clip of so many times 300 frames.
func feedClip(b *testing.B, loops int) string {
	clip := cliptest.Make(b, "once.mp4", "-f lavfi -i testsrc2=640x480:30 -frames:v 300 -c:v libx264 -preset veryfast -pix_fmt yuv420p")
	return cliptest.Make(b, "clip.mp4", fmt.Sprintf("-stream_loop %d -i %% -c copy", loops-1), clip)
}

// feedBroker keeps an embedded broker running, and returns its URL.
func feedBroker(b *testing.B) string {
	feedtest.Embedded(b)
	keeper := feedtest.Start(b, exec.Command(testbin.Path(b, "cmd/reduce"), "broker"))
	feedtest.Eventually(b, "the broker is up", func() bool { return keeper.Stdout.String() != "" })
	return broker.URL(feedtest.Connect(b, ""))
}

// BenchmarkPublishing compares ingest publishing to the embedded broker, which it
// has to start (cold) or finds running (warm), with ingest writing JSON Lines to
// nowhere. The target for both ratios is under 1.1.
func BenchmarkPublishing(b *testing.B) {
	for _, loops := range []int{1, 6} {
		b.Run(fmt.Sprint(300*loops, "frames"), func(b *testing.B) {
			home, ingest, clip := feedtest.Embedded(b), testbin.Path(b, "cmd/ingest"), feedClip(b, loops)
			testbin.Path(b, "cmd/reduce") // beside ingest, as make build leaves it
			var cold, warm, alone []float64
			for b.Loop() {
				feedtest.StopEmbedded(b, home)
				base := together(b, exec.Command(ingest, clip, "--out", "-"))
				cold = append(cold, together(b, exec.Command(ingest, clip))/base)
				warm = append(warm, together(b, exec.Command(ingest, clip))/base)
				alone = append(alone, base)
			}
			b.ReportMetric(median(alone), "s-alone")
			b.ReportMetric(median(cold), "cold/alone")
			b.ReportMetric(median(warm), "warm/alone")
		})
	}
}

// feedCameras stores interleaved frames of 600 cameras, ten samples each, and
// returns the number of frames.
func feedCameras(b *testing.B, url string, frames int, channels bool) int {
	const cameras = 600
	p := feedtest.Publisher(b, feedtest.Connect(b, url), feed.PublisherOptions{Lossless: true})
	for _, m := range (feedtest.Clip{Run: feed.NewRun(), Frames: frames, Samples: 10, Live: true, Channels: channels}).Messages()[:frames+1] {
		for camera := range cameras {
			m.Source, m.Wall = "camera"+strconv.Itoa(camera), time.Now()
			feedtest.Write(b, p, m)
		}
	}
	if err := p.Flush(b.Context()); err != nil {
		b.Fatal(err)
	}
	return cameras * frames
}

// BenchmarkBroker has 64 connections store frames one at a time, as cameras do,
// as fast as the broker acknowledges them.
func BenchmarkBroker(b *testing.B) {
	const cameras, frames = 64, 500
	url := feedBroker(b)
	messages := feedtest.Clip{Frames: frames, Samples: 10, Live: true}.Messages()
	var publishers []*feed.Publisher
	for range cameras {
		publishers = append(publishers, feedtest.Publisher(b, feedtest.Connect(b, url), feed.PublisherOptions{}))
	}
	for b.Loop() {
		var running sync.WaitGroup
		for camera, p := range publishers {
			running.Go(func() {
				source, run := "camera"+strconv.Itoa(camera), feed.NewRun()
				for _, m := range messages {
					own := *m
					own.Source, own.Run = source, run
					if err := errors.Join(p.Write(b.Context(), &own), p.Flush(b.Context())); err != nil {
						b.Error(err)
						return
					}
				}
			})
		}
		running.Wait()
	}
	b.ReportMetric(float64(b.N*cameras*frames)/b.Elapsed().Seconds(), "frames/s")
}

// BenchmarkSubscriber replays 600 cameras to a durable subscriber, with the broker
// on the same cores. The target is 20,000 frames a second.
func BenchmarkSubscriber(b *testing.B) {
	url := feedBroker(b)
	stored, nc := feedCameras(b, url, 150, false), feedtest.Connect(b, url)
	frames := 0
	for b.Loop() {
		s, err := feed.Subscribe(b.Context(), nc, feed.Subscription{Replay: true, StopAtEnd: true, Durable: feed.NewRun()})
		if err == nil {
			err = s.Each(b.Context(), func(m *feed.Message) error {
				if m.Type == feed.TypeFrame {
					frames++
				}
				return nil
			})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	if frames != b.N*stored {
		b.Fatalf("got %d frames of %d", frames, b.N*stored)
	}
	b.ReportMetric(float64(frames)/b.Elapsed().Seconds(), "frames/s")
}

// BenchmarkReduceServe times the whole command on 600 cameras' channels, with the
// broker on the same cores. The target is 10,000 frames a second.
func BenchmarkReduceServe(b *testing.B) {
	var rates []float64
	for b.Loop() {
		stored := feedCameras(b, feedBroker(b), 75, true)
		cmd := exec.Command(testbin.Path(b, "cmd/reduce"), "serve", "--bank", "laguerre", "--no-follow")
		rates = append(rates, float64(stored)/together(b, cmd))
		if log := fmt.Sprint(cmd.Stderr); !strings.Contains(log, fmt.Sprintf("Reduced %d frames", stored)) {
			b.Fatal(log)
		}
	}
	b.ReportMetric(median(rates), "frames/s")
}

// BenchmarkWorkers runs a batch of 24 clips on one worker and on two, each pinned
// to a core. The target for the ratio is 1.8.
func BenchmarkWorkers(b *testing.B) {
	if runtime.NumCPU() < 2 {
		b.Skip("needs two cores")
	}
	feedBroker(b)
	ingest, dir, clip := testbin.Path(b, "cmd/ingest"), b.TempDir(), cliptest.Read(b, feedClip(b, 1))
	for i := range 24 {
		cliptest.Write(b, filepath.Join(dir, fmt.Sprint(i, ".mp4")), clip)
	}
	batch := func(cores ...string) float64 {
		together(b, exec.Command(ingest, "submit", dir))
		var workers []*exec.Cmd
		for _, core := range cores {
			workers = append(workers, exec.Command("taskset", "-c", core, ingest, "work", "--root", dir, "--until-empty"))
		}
		return together(b, workers...)
	}
	var ratios, rates []float64
	for b.Loop() {
		one := batch("0")
		ratios, rates = append(ratios, one/batch("0", "1")), append(rates, 24*300/one)
	}
	b.ReportMetric(median(ratios), "two/one")
	b.ReportMetric(median(rates), "frames/s/worker")
}
