package events

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/kinesix/kinesix/feed"
)

// SchemaVersion is the version of an Event's JSON.
const SchemaVersion = 1

// Type says how much of an event is known.
type Type string

// Each event is reported twice.
const (
	Started Type = "start" // it is still going on, and its figures are those so far
	Ended   Type = "end"
)

// Event is a stretch of time in which something moved.
type Event struct {
	Schema int    `json:"schema"`
	Type   Type   `json:"type"`
	Source string `json:"source"`
	Run    string `json:"run"`
	// Region is empty for the whole picture.
	Region string `json:"region"`
	// Frame is the number of the first frame that shows the motion.
	Frame int `json:"frame"`
	// Start and End are media times in seconds. Start is that of the frame before Frame,
	// and End that of the last frame with motion.
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	// Wall is Start by the clock. Only a live source has it.
	Wall time.Time `json:"wall,omitzero"`
	// Peak is the largest share of the area, from 0 to 1, that moved in any one frame.
	Peak float32 `json:"peak"`
	// VX and VY are the mean velocity of what moved, against the background, in pixels a
	// second rightward and downward.
	VX float32 `json:"vx"`
	VY float32 `json:"vy"`
	// Speed is its mean speed, which is far more than the length of that velocity if it went
	// to and fro, or if things went different ways.
	Speed float32 `json:"speed"`
}

// UnmarshalJSON refuses what is not an event, or is of a later schema.
func (e *Event) UnmarshalJSON(data []byte) error {
	type fields Event
	err := json.Unmarshal(data, (*fields)(e))
	switch {
	case e.Schema > SchemaVersion:
		return fmt.Errorf("event of schema %d: %w", e.Schema, feed.ErrNewerSchema)
	case err == nil && (e.Schema < 1 || e.Type != Started && e.Type != Ended):
		return errors.New("not a Kinesix event")
	}
	return err
}

// ID is the same for an event's start and its end, and differs for all others.
func (e Event) ID() string { return fmt.Sprintf("%s/%s/%d/%s", e.Run, e.Source, e.Frame, e.Region) }

// WallEnd is End by the clock, or the zero time if there is no Wall.
func (e Event) WallEnd() time.Time { return shift(e.Wall, e.End-e.Start) }

func shift(wall time.Time, seconds float64) time.Time {
	if wall.IsZero() {
		return wall
	}
	return wall.Add(time.Duration(seconds * float64(time.Second)))
}
