package events

import (
	"fmt"
	"time"
)

// smallestShare is how much of an area must move, at a sensitivity of 1.
const smallestShare = 0.002

// Options say what counts as an event. Start from Defaults.
type Options struct {
	// Sensitivity decides how much of an area must move: 0.2% at 1, 0.1% at 2, 2% at 0.1.
	Sensitivity float64
	// Shortest is the length below which an event is left out. A start is reported only
	// once the event has lasted this long.
	Shortest time.Duration
	// Gap is how long nothing must move for an event to end. A shorter pause joins two.
	Gap time.Duration
}

// Defaults returns the options that the programs start from.
func Defaults() Options {
	return Options{Sensitivity: 1, Shortest: 200 * time.Millisecond, Gap: time.Second}
}

// Validate returns an error for the first option that is out of range.
func (o Options) Validate() error {
	const least, most = 0.01, 100
	switch {
	case !(o.Sensitivity >= least && o.Sensitivity <= most):
		return fmt.Errorf("sensitivity is %v; it must be from %v to %v", o.Sensitivity, least, most)
	case o.Shortest < 0 || o.Gap < 0:
		return fmt.Errorf("shortest is %v and gap is %v; neither can be negative", o.Shortest, o.Gap)
	}
	return nil
}
