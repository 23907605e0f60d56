package events_test

import (
	"fmt"
	"log"

	"github.com/kinesix/kinesix/events"
	"github.com/kinesix/kinesix/feed"
)

// A twentieth of the picture goes right during the second of four seconds.
func ExampleDetector() {
	detector, err := events.NewDetector(events.Defaults())
	if err != nil {
		log.Fatal(err)
	}
	for frame := range 120 {
		m := &feed.Message{Type: feed.TypeFrame, Source: "door", Frame: frame, Time: float64(frame) / 30, Motion: &feed.Motion{}}
		if m.Time > 1 && m.Time <= 2 {
			m.Motion = &feed.Motion{Speed: 3, VX: 3, Moving: 0.05}
		}
		found, err := detector.Add(m)
		if err != nil {
			log.Fatal(err)
		}
		for _, e := range found {
			fmt.Printf("at %.1f s, %s: from %.1f to %.1f s, at %.0f pixels a second\n", m.Time, e.Type, e.Start, e.End, e.VX)
		}
	}
	// Output:
	// at 1.2 s, start: from 1.0 to 1.2 s, at 60 pixels a second
	// at 3.0 s, end: from 1.0 to 2.0 s, at 60 pixels a second
}
