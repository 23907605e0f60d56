package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/cameratest"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

// cameraWatch is how long each iteration watches the cameras.
const cameraWatch = 10 * time.Second

// cameraFleet serves real footage from so many RTSP servers, in this process.
func cameraFleet(b *testing.B, count int, options string) (*cameratest.Service, []*cameratest.RTSP) {
	footage := cameratest.Film(b, "-i % -an -frames:v 150 "+options, testbin.Data(b, "clips", "juggle.mp4"))
	servers, list := make([]*cameratest.RTSP, count), "cameras:\n"
	for i := range servers {
		place := i * len(footage) / count // real cameras are not in step
		servers[i] = cameratest.StartRTSP(b, slices.Concat(footage[place:], footage[:place]), "")
		list += fmt.Sprintf("  - {name: c%d, url: %q}\n", i, servers[i].URL())
	}
	service := cameratest.Serve(b, list)
	service.WaitFor(slices.Repeat([]camera.State{camera.Live}, count)...)
	time.Sleep(8 * time.Second) // starting so many processes leaves a backlog, and some drops
	return service, servers
}

// cameraUsage sums the service's processes. Memory leaves out the shared libraries.
type cameraUsage struct{ cpuSeconds, megabytes, threads, descriptors float64 }

func cameraMeasure(service *cameratest.Service) (u cameraUsage) {
	number := func(text, pattern string) float64 {
		value, _ := strconv.ParseFloat(regexp.MustCompile(pattern).FindStringSubmatch(text)[1], 64)
		return value
	}
	for _, pid := range append(slices.Collect(maps.Values(cameratest.Children(service.PID))), service.PID) {
		const ticksPerSecond = 100
		stat := cameratest.ProcFile(pid, "stat")
		stat = stat[strings.LastIndex(stat, ")"):]
		u.cpuSeconds += (number(stat, `^(?:\S+ ){12}(\d+)`) + number(stat, `^(?:\S+ ){13}(\d+)`)) / ticksPerSecond
		u.megabytes += number(cameratest.ProcFile(pid, "status"), `RssAnon:\s+(\d+)`) / 1024
		u.threads += number(cameratest.ProcFile(pid, "status"), `Threads:\s+(\d+)`)
		open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
		u.descriptors += float64(len(open))
	}
	return u
}

// BenchmarkCameras shows how many cameras the machine carries without drops. With 8, the
// target from decoded frame to subscriber is under 20 ms at the 99th percentile.
func BenchmarkCameras(b *testing.B) {
	const busy, still = "-s 640x480", "-b:v 1M -vf scale=640x480," + cliptest.StillAndNoisy
	for _, c := range []struct {
		kind, options string
		count         int
	}{{"busy", busy, 8}, {"busy", busy, 24}, {"still", still, 8}, {"still", still, 32}} {
		b.Run(fmt.Sprint(c.kind, "-", c.count), func(b *testing.B) {
			count := c.count
			service, _ := cameraFleet(b, count, c.options)
			subscriber, err := feed.Subscribe(b.Context(), feedtest.Connect(b, ""), feed.Subscription{})
			if err != nil {
				b.Fatal(err)
			}
			before, usage := service.Statuses(), cameraMeasure(service)
			var delays []float64
			for b.Loop() {
				delays = cameraDelays(b, subscriber, delays)
			}
			seconds, used := b.Elapsed().Seconds(), cameraMeasure(service)
			lost, early := 0, 0
			for i, after := range service.Statuses() {
				early += before[i].Dropped
				lost += after.Dropped - before[i].Dropped + after.Reconnects - before[i].Reconnects
			}
			slices.Sort(delays)
			b.ReportMetric(float64(lost), "drops")
			b.ReportMetric(float64(early), "drops-at-start")
			b.ReportMetric(float64(len(delays))/seconds/float64(count), "fps/camera")
			b.ReportMetric(delays[len(delays)/2], "p50-ms")
			b.ReportMetric(delays[len(delays)*99/100], "p99-ms")
			b.ReportMetric((used.cpuSeconds-usage.cpuSeconds)/seconds, "cores")
			b.ReportMetric(used.megabytes, "MB")
			began := time.Now()
			service.Interrupt()
			b.ReportMetric(time.Since(began).Seconds(), "shutdown-s")
		})
	}
}

func cameraDelays(b *testing.B, subscriber *feed.Subscriber, milliseconds []float64) []float64 {
	ctx, cancel := context.WithTimeout(b.Context(), cameraWatch)
	defer cancel()
	began := time.Now()
	err := subscriber.Each(ctx, func(m *feed.Message) error {
		if m.Wall.After(began) {
			milliseconds = append(milliseconds, time.Since(m.Wall).Seconds()*1000)
		}
		return nil
	})
	if err != nil && ctx.Err() == nil {
		b.Fatal(err)
	}
	return milliseconds
}

// BenchmarkReconnects restarts one camera 200 times after 20 to warm up. Its target
// is that memory, threads and descriptors stay level. It takes about five minutes.
func BenchmarkReconnects(b *testing.B) {
	service, servers := cameraFleet(b, 1, "-s 640x480")
	restart := func(times int) {
		for range times {
			had := service.Statuses()[0].Reconnects
			servers[0].Kill()
			servers[0].Start()
			feedtest.Eventually(b, "the camera is back, and steady", func() bool {
				status := service.Statuses()[0]
				return status.Reconnects > had && status.State.Up() && time.Since(status.Since) > 1100*time.Millisecond
			})
		}
	}
	restart(20)
	before := cameraMeasure(service)
	for b.Loop() {
		restart(200)
	}
	after := cameraMeasure(service)
	b.ReportMetric(after.megabytes, "MB")
	b.ReportMetric(after.megabytes/before.megabytes, "memory-ratio")
	b.ReportMetric(after.threads-before.threads, "more-threads")
	b.ReportMetric(after.descriptors-before.descriptors, "more-descriptors")
}
