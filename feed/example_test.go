package feed_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kinesix/kinesix/feed"
)

func ExampleSubscribe() {
	ctx := context.Background()
	nc, err := feed.Connect(ctx, "") // NATS_URL, or else the embedded broker
	if err != nil {
		log.Fatal(err)
	}
	subscriber, err := feed.Subscribe(ctx, nc, feed.Subscription{Replay: true, Durable: "example"})
	if err != nil {
		log.Fatal(err)
	}
	log.Println(subscriber.Each(ctx, func(m *feed.Message) error {
		fmt.Println(m.Source, m.Type, m.Frame, len(m.Samples), m.Missed)
		return nil
	}))
}

func ExampleMessage_Direction() {
	m, err := feed.Decode([]byte(`{"schema":1,"type":"frame","source":"street","bank":"orthonormal@ea42f8",
		"samples":[{"x":312.5,"y":140,"features":[0.1,-0.1,0.3,0.3,0,0]}]}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Direction(m.Samples[0]))
	// Output: 90 <nil>
}

func ExampleWindows() {
	windows := feed.Windows{Size: 4, Step: 2}
	for frame := range 7 {
		m := &feed.Message{Type: feed.TypeFrame, Frame: frame, Samples: []feed.Sample{{Features: []float32{float32(frame)}}}}
		if window := windows.Add(m); window != nil {
			summary, _ := window.Summary()
			fmt.Printf("from frame %d: %.2f\n", window[0].Frame, summary)
		}
	}
	// Output:
	// from frame 0: [1.50 1.50 0.00 1.12 0.00 0.00 0.00 0.00]
	// from frame 2: [3.50 3.50 0.00 1.12 0.00 0.00 0.00 0.00]
}
