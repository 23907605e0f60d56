package video

import (
	"syscall"
	"testing"
	"time"

	"gocv.io/x/gocv"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
	"github.com/kinesix/kinesix/picture"
)

// BenchmarkOverhead compares a Reader's CPU time, opening included, with that of a
// bare GoCV read loop.
func BenchmarkOverhead(b *testing.B) {
	footage := testbin.Data(b, "clips", "juggle.mp4")
	for _, count := range []string{"30", "900"} {
		path := cliptest.Make(b, "a.mp4", "-stream_loop -1 -i % -an -s 640x480 -preset veryfast -frames:v "+count, footage)
		b.Run(count+"frames", func(b *testing.B) {
			var ours, bare time.Duration
			var frame picture.Frame
			mat := gocv.NewMat()
			defer mat.Close()
			for b.Loop() {
				ours += cpuTime(b, func() error {
					r, err := Open(b.Context(), path)
					if err != nil {
						return err
					}
					for err == nil {
						err = r.Read(b.Context(), &frame)
					}
					return r.Close()
				})
				bare += cpuTime(b, func() error {
					capture, err := gocv.VideoCaptureFileWithAPI(path, gocv.VideoCaptureFFmpeg)
					for more := err == nil; more; {
						more = capture.Read(&mat)
					}
					capture.Close()
					return err
				})
			}
			b.ReportMetric(ours.Seconds()/bare.Seconds(), "cpu-vs-bare")
			b.ReportMetric((ours-bare).Seconds()*1000/float64(b.N), "more-ms/clip")
		})
	}
}

func cpuTime(b *testing.B, work func() error) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	if err := work(); err != nil {
		b.Fatal(err)
	}
	return used() - before
}
