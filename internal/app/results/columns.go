package results

import (
	"regexp"
	"slices"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/table"
)

// scope says what a column describes, and so which tables have it. Scopes are bits.
type scope int

const (
	key       scope = 1 << iota // tells a frame from the next
	ofFrame                     // says more about the frame
	measure                     // is measured on the whole frame, and may be empty
	ofSample                    // places a sample
	optional                    // is measured at a sample, and may be empty
	ofBin                       // is only in a table of bins
	ofContext                   // says more about the frame, in a table that has context
	groupCell                   // is one number of a Group; a frame has the mean over its samples
)

// The columns that each kind of table has.
const (
	frameRows  = key | ofFrame | ofContext | measure | groupCell
	sampleRows = frameRows | ofSample | optional
	binRows    = frameRows | ofBin
)

type column struct {
	name  string
	scope scope
	value any // as in a table.Column; for a Group, the sample's *[]float32
}

// layout lists the columns, for writing and for reading. Programs count on their
// places, so a new one goes at the end.
func (r *row) layout() []column {
	return []column{
		{"schema", ofFrame, (*table.Int32)(&r.Schema)},
		{"source", key, &r.Source},
		{"run", key, &r.Run},
		{r.counter, key, &r.Frame},
		{"time", ofFrame, &r.Time},
		{"wall", ofFrame, &r.Wall},
		{"width", ofFrame, (*table.Int32)(&r.Width)},
		{"height", ofFrame, (*table.Int32)(&r.Height)},
		{"bank", key, &r.Bank},
		{"model", ofFrame, &r.Model},
		{"flags", ofFrame, &r.flags},
		{"x", ofSample, &r.sample.X},
		{"y", ofSample, &r.sample.Y},
		{"saliency", ofSample, &r.sample.Saliency},
		{"features", groupCell, &r.sample.Features},
		{"channels", groupCell, &r.sample.Channels},
		{"colour", groupCell, &r.sample.Colour},
		{"texture", groupCell, &r.sample.Texture},
		{"vx", optional, &r.sample.VX},
		{"vy", optional, &r.sample.VY},
		{"motion_speed", measure, &r.motion.Speed},
		{"motion_vx", measure, &r.motion.VX},
		{"motion_vy", measure, &r.motion.VY},
		{"motion_moving", measure, &r.motion.Moving},
		{"background_vx", measure, &r.background.VX},
		{"background_vy", measure, &r.background.VY},
		{"background_zoom", measure, &r.background.Zoom},
		{"background_roll", measure, &r.background.Roll},
		{"status", ofFrame, (*string)(&r.Status)},
		{"frames", ofBin, &r.Frames},
		{"measured", ofBin, &r.measured},
		{"context_bank", ofContext, &r.ContextBank},
		{"context", groupCell, (*[]float32)(&r.sample.Context)},
	}
}

// regionPrefix keeps a region's columns apart from all others, whatever its name, and
// stops a spreadsheet from running that name.
const regionPrefix = "region_"

// regionColumns follow all the others.
func regionColumns(region *feed.Region) []column {
	name := regionPrefix + region.Name
	return []column{
		{name + "_speed", measure, &region.Speed},
		{name + "_vx", measure, &region.VX},
		{name + "_vy", measure, &region.VY},
		{name + "_moving", measure, &region.Moving},
	}
}

// regionSpeed matches a region's first column, however a spreadsheet's user has spelt it.
var regionSpeed = regexp.MustCompile(`(?is)^region[_ ](.+)[_ ]speed$`)

// regionsIn returns the names of the regions that a header has columns for.
func regionsIn(header []string) (names []string) {
	for _, cell := range header {
		if found := regionSpeed.FindStringSubmatch(cell); found != nil {
			names = append(names, found[1])
		}
	}
	return names
}

// columns returns those of the given scopes, with each group spread over its cells.
func (r *row) columns(scopes scope) (chosen []table.Column) {
	all := r.layout()
	for _, region := range r.regions {
		all = append(all, regionColumns(region)...)
	}
	for _, c := range all {
		switch c.scope & scopes {
		case 0:
		case ofContext:
			if r.hasContext {
				chosen = append(chosen, table.Column{Name: c.name, Value: c.value})
			}
		case groupCell:
			l := r.lists[slices.IndexFunc(r.lists, func(l list) bool { return l.field == c.value })]
			for i, cell := range l.cells {
				chosen = append(chosen, table.Column{Name: l.group.Column(i), Value: cell, Optional: true})
			}
		default:
			chosen = append(chosen, table.Column{Name: c.name, Value: c.value, Optional: c.scope&(measure|optional) != 0})
		}
	}
	return chosen
}
