package pipeline_test

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"io"
	"log"
	"math"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/pipeline"
)

// ripples is a Source of three frames of a pattern that drifts to the right.
type ripples struct{ next int }

func (r *ripples) Read(_ context.Context, into *picture.Frame) error {
	if r.next == 3 {
		return io.EOF
	}
	img := image.NewGray(image.Rect(0, 0, 160, 120))
	for y := range 120 {
		for x := range 160 {
			img.SetGray(x, y, color.Gray{Y: uint8(128 + 60*math.Sin(float64(x-r.next)/2) + 60*math.Sin(float64(y)/2))})
		}
	}
	into.SetImage(img)
	into.Time = float64(r.next) / 30
	r.next++
	return nil
}

func (*ripples) Close() error { return nil }

func Example() {
	p, err := pipeline.New(pipeline.Options{Config: configs.Default()})
	if err != nil {
		log.Fatal(err)
	}
	job := pipeline.Job{Source: "ripples", Open: func(context.Context) (pipeline.Source, error) { return &ripples{}, nil }}
	result := p.Run(context.Background(), job, pipeline.SinkFunc(func(_ context.Context, m *feed.Message) error {
		var right, up float64
		for _, sample := range m.Samples {
			y := sample.Features
			right, up = right+float64(y[2]-y[3]), up+float64(y[2]+y[3])
		}
		if len(m.Samples) > 0 {
			fmt.Printf("frame %d moves right: %t\n", m.Frame, right > 5*math.Abs(up))
		}
		return nil
	}))
	fmt.Println(result.Status, result.Frames)
	// Output:
	// frame 1 moves right: true
	// frame 2 moves right: true
	// complete 3
}
