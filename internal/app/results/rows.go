package results

import (
	"errors"
	"time"

	"github.com/kinesix/kinesix/internal/app/cli"
)

// Rows says what a row of a table is. The commands embed it as flags. The zero value is
// a row for each sample.
type Rows struct {
	Kind  string   `name:"rows" enum:",samples,frames" default:"" placeholder:"KIND" help:"What a row of a .csv or .parquet is: samples (the default) or frames."`
	Every Interval `placeholder:"SECONDS" help:"In place of frames, a row for each stretch of this many seconds."`
}

// Series reports whether the rows are frames or bins, and so a time series.
func (r Rows) Series() bool { return r.Kind == "frames" || r.Every > 0 }

// Interval is the length of a bin.
type Interval time.Duration

// UnmarshalText takes what a cli.Duration does, from a millisecond up.
func (i *Interval) UnmarshalText(text []byte) error {
	var length cli.Duration
	if length.UnmarshalText(text) != nil || time.Duration(length) < time.Millisecond {
		return errors.New("expected seconds from 0.001 up, such as 1.5, or a duration such as 500ms or 1m")
	}
	*i = Interval(length)
	return nil
}
