package bench

import (
	"context"
	"fmt"
	"image"
	"io"
	"syscall"
	"testing"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters/texture"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/video"
)

// textureFrames lends its frames without copying, so that only the analysis is timed.
type textureFrames []picture.Frame

func (f *textureFrames) Read(_ context.Context, into *picture.Frame) error {
	if len(*f) == 0 {
		return io.EOF
	}
	*into, *f = (*f)[0], (*f)[1:]
	return nil
}

func (*textureFrames) Close() error { return nil }

func textureClip(b *testing.B, size image.Point) textureFrames {
	clip, err := video.Open(b.Context(), testbin.Data(b, "clips", "dog.mp4"))
	must(b, err)
	defer clip.Close()
	frames, scaled := make(textureFrames, 60), image.NewRGBA(image.Rectangle{Max: size})
	for i := range frames {
		must(b, clip.Read(b.Context(), &frames[i]))
		frames[i].Upright(scaled)
		frames[i].SetImage(scaled)
		frames[i].Time = float64(i) / 30
	}
	return frames
}

// BenchmarkTexture compares the processor time of the pipeline, without decoding or
// output, with and without the shipped bank. The target for %-added is under 10.
func BenchmarkTexture(b *testing.B) {
	for _, size := range []image.Point{{640, 480}, {1920, 1080}} {
		b.Run(fmt.Sprint(size.Y), func(b *testing.B) {
			frames := textureClip(b, size)
			timer := func(bank *texture.Bank) func() float64 {
				p, err := pipeline.New(pipeline.Options{Config: configs.Default(), Texture: bank})
				must(b, err)
				job := pipeline.Job{Open: func(context.Context) (pipeline.Source, error) { return new(frames), nil }}
				return func() float64 {
					var before, after syscall.Rusage
					must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &before))
					must(b, p.Run(b.Context(), job, pipeline.SinkFunc(func(context.Context, *feed.Message) error { return nil })).Err)
					must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &after))
					return float64(after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano())
				}
			}
			without, with := timer(nil), timer(texture.Shipped())
			var ratios []float64
			for b.Loop() {
				ratios = append(ratios, with()/without())
			}
			b.ReportMetric(100*(median(ratios)-1), "%-added")
		})
	}
}
