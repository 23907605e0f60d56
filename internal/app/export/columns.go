package export

import (
	"fmt"
	"strconv"

	"github.com/kinesix/kinesix/feed"
)

// Group is one of a sample's lists of numbers, which a table spreads over columns.
type Group int

// The groups, in the order of their columns.
const (
	Features Group = iota
	Channels
	Colour
	Texture
	Groups // how many there are
)

const scales = 6

func (g Group) String() string { return [Groups]string{"features", "channels", "colour", "texture"}[g] }

// Of returns the group's field of s.
func (g Group) Of(s *feed.Sample) *[]float32 {
	return [Groups]*[]float32{&s.Features, &s.Channels, &s.Colour, &s.Texture}[g]
}

// Column returns the name of the group's column i, counted from 0.
func (g Group) Column(i int) string {
	kinds := [Groups][]string{
		Channels: {"right", "up", "left", "down"},
		Colour:   {"luminance", "red_green", "blue_yellow"},
	}[g]
	switch {
	case i/scales < len(kinds):
		return kinds[i/scales] + "_" + strconv.Itoa(i%scales)
	case g == Features:
		return "feature_" + strconv.Itoa(i+1)
	default:
		return g.String() + "_" + strconv.Itoa(i+1)
	}
}

// frameColumns describe a sample's frame, and come first in a row.
var frameColumns = []string{"schema", "source", "run", "frame", "time", "wall", "width", "height", "bank", "model", "flags"}

// layout is the number of columns in each group. A table's first sample fixes it.
type layout [Groups]int

func layoutOf(s *feed.Sample) (l layout) {
	for g := range Groups {
		l[g] = len(*g.Of(s))
	}
	return l
}

// sampleColumns follow frameColumns.
func (l layout) sampleColumns() []string {
	return append([]string{"x", "y", "saliency"}, l.groupColumns()...)
}

func (l layout) groupColumns() (names []string) {
	for g := range Groups {
		for i := range l[g] {
			names = append(names, g.Column(i))
		}
	}
	return names
}

// appendValues appends the values of sampleColumns.
func (l layout) appendValues(dst []float32, source string, s *feed.Sample) ([]float32, error) {
	dst = append(dst, s.X, s.Y, s.Saliency)
	for g := range Groups {
		values := *g.Of(s)
		if len(values) != l[g] {
			return nil, fmt.Errorf("%s has %d %s values a sample, but the table has columns for %d: write JSON Lines, or a folder with a file per source",
				source, len(values), g, l[g])
		}
		dst = append(dst, values...)
	}
	return dst, nil
}

func joinFlags(flags []feed.Flag) (joined string) {
	for i, flag := range flags {
		if i > 0 {
			joined += " "
		}
		joined += string(flag)
	}
	return joined
}
