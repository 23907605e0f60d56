// Package eventflags sets what counts as an event, from flags or from a camera's entry.
package eventflags

import (
	"cmp"
	"time"

	"github.com/kinesix/kinesix/events"
	"github.com/kinesix/kinesix/internal/app/cli"
)

// Flags are events.Options as people give them. A nil field changes nothing.
type Flags struct {
	Sensitivity *float64      `yaml:"sensitivity" placeholder:"N" help:"At 1, the default, 0.2% of an area must move. 2 finds things of half that size, and 0.1 only those ten times as large."`
	Shortest    *cli.Duration `yaml:"shortest" placeholder:"SECONDS" help:"Leave out events that are shorter than this. The default is 0.2."`
	Gap         *cli.Duration `yaml:"gap" placeholder:"SECONDS" help:"An event ends when nothing has moved for this long. The default is 1."`
}

// Override returns the options with the flags' values in their place.
func (f Flags) Override(o events.Options) (events.Options, error) {
	o.Sensitivity = *cmp.Or(f.Sensitivity, &o.Sensitivity)
	o.Shortest = time.Duration(*cmp.Or(f.Shortest, new(cli.Duration(o.Shortest))))
	o.Gap = time.Duration(*cmp.Or(f.Gap, new(cli.Duration(o.Gap))))
	return o, o.Validate()
}
