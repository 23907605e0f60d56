package results

import (
	"fmt"
	"strconv"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/app/table"
)

// Group names one of a sample's lists of numbers, which a table spreads over columns.
type Group string

// The groups that other code names. Banks take and give the first three.
const (
	Features Group = "features"
	Channels Group = "channels"
	Colour   Group = "colour"
	Context  Group = "context"
)

// ColourChannels is the number of colour values in a sample: three kinds at six scales.
const ColourChannels = 3 * filters.Scales

// kinds name the columns of the groups that hold each kind at every scale.
var kinds = map[Group][]string{
	Channels: {"right", "up", "left", "down"},
	Colour:   {"luminance", "red_green", "blue_yellow"},
}

// GroupOf returns the group that a bank with this many inputs reduces.
func GroupOf(inputs int) (Group, bool) {
	if inputs == ColourChannels {
		return Colour, true
	}
	if inputs == filters.Channels {
		return Channels, true
	}
	return Features, false
}

// InputName returns the name of a bank's input i, such as "up_2".
func InputName(bank *filters.Bank, i int) string {
	if group, ok := GroupOf(bank.Inputs()); ok {
		return group.Column(i)
	}
	return fmt.Sprint("input_", i)
}

// Of returns a sample's features, channels or colour.
func (g Group) Of(s *feed.Sample) *[]float32 {
	switch g {
	case Channels:
		return &s.Channels
	case Colour:
		return &s.Colour
	}
	return &s.Features
}

// Column returns the name of the group's column i, counted from 0.
func (g Group) Column(i int) string {
	switch {
	case i/filters.Scales < len(kinds[g]):
		return kinds[g][i/filters.Scales] + "_" + strconv.Itoa(i%filters.Scales)
	case g == Features:
		return "feature_" + strconv.Itoa(i+1)
	}
	return string(g) + "_" + strconv.Itoa(i+1)
}

// Columns binds a column to each of the cells.
func (g Group) Columns(cells []float32) (columns []table.Column) {
	for i := range cells {
		columns = append(columns, table.Column{Name: g.Column(i), Value: &cells[i]})
	}
	return columns
}

// find returns the places of the group's columns among names, or nil if some are missing.
func (g Group) find(names []string) (places []int) {
	for table.Has(names, g.Column(len(places))) {
		places = append(places, table.Find(names, g.Column(len(places))))
	}
	if len(places) < len(kinds[g])*filters.Scales {
		return nil
	}
	return places
}
