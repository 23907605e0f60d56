package results

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kinesix/kinesix/feed"
)

// empty is the value of an empty cell.
var empty = float32(math.NaN())

func isEmpty(v float32) bool { return math.IsNaN(float64(v)) }

// row holds the variables of one row of a table, and converts between them and messages.
type row struct {
	feed.Message
	counter    string // the name of the column that numbers the rows: frame or bin
	flags      string
	sample     feed.Sample
	motion     feed.Motion
	background feed.Background
	measured   float32
	hasContext bool
	lists      []list
	regions    []*feed.Region
	byName     map[string]*feed.Region
	// numbers are the cells that can be averaged over time. Widening only appends to them.
	numbers []*float32
}

// list is a group's field of the row's sample, and the variables of its columns.
type list struct {
	group Group
	field *[]float32
	cells []*float32
}

func newRow(counter string) *row {
	r := &row{counter: counter, byName: map[string]*feed.Region{}}
	for _, c := range r.layout() {
		switch c.scope {
		case groupCell:
			r.lists = append(r.lists, list{group: Group(c.name), field: c.value.(*[]float32)})
		case measure:
			r.numbers = append(r.numbers, c.value.(*float32))
		}
	}
	r.clear()
	return r
}

// widen adds the columns that m needs and the row lacks, and reports whether there were any.
func (r *row) widen(m *feed.Message) bool {
	before := len(r.numbers)
	for _, region := range m.Regions {
		r.addRegion(region.Name)
	}
	for _, r.sample = range m.Samples {
		for i := range r.lists {
			r.addCells(&r.lists[i], len(*r.lists[i].field))
		}
	}
	return len(r.numbers) > before
}

func (r *row) addRegion(name string) {
	if r.byName[name] != nil {
		return
	}
	region := &feed.Region{Name: name}
	r.regions, r.byName[name] = append(r.regions, region), region
	for _, c := range regionColumns(region) {
		r.numbers = append(r.numbers, c.value.(*float32))
	}
}

func (r *row) addCells(l *list, width int) {
	r.hasContext = r.hasContext || l.group == Context && width > 0
	for len(l.cells) < width {
		cell := new(float32)
		l.cells, r.numbers = append(l.cells, cell), append(r.numbers, cell)
	}
}

func (r *row) clear() {
	r.ContextBank = ""
	for _, cell := range r.numbers {
		*cell = empty
	}
}

// setFrame fills the cells that describe m as a whole, and empties the groups.
func (r *row) setFrame(m *feed.Message) {
	r.clear()
	r.Message, r.flags = *m, ""
	r.Schema = feed.SchemaVersion
	for _, flag := range m.Flags {
		r.flags = strings.TrimSpace(r.flags + " " + string(flag))
	}
	if m.Motion != nil {
		r.motion = *m.Motion
	}
	if m.Background != nil {
		r.background = *m.Background
	}
	for _, region := range m.Regions {
		r.byName[region.Name].Motion = region.Motion
	}
}

func (r *row) setSample(s feed.Sample) {
	if r.sample = s; r.Motion == nil {
		r.sample.VX, r.sample.VY = empty, empty
	}
	for _, l := range r.lists {
		for i, cell := range l.cells {
			if *cell = empty; i < len(*l.field) {
				*cell = (*l.field)[i]
			}
		}
	}
}

// setMeans fills the groups' cells with their means over the frame's samples.
func (r *row) setMeans() {
	for _, l := range r.lists {
		if len(l.cells) == 0 {
			continue
		}
		means := make([]mean, len(l.cells))
		for _, r.sample = range r.Samples {
			for i, v := range *l.field {
				means[i].add(v, 1)
			}
		}
		for i, cell := range l.cells {
			*cell = means[i].value()
		}
	}
}

// takeFrame is the reverse of setFrame.
func (r *row) takeFrame() *feed.Message {
	m := r.Message
	m.Schema, m.Type, m.Live = feed.SchemaVersion, feed.TypeFrame, !m.Wall.IsZero()
	for flag := range strings.FieldsSeq(r.flags) {
		m.Flags = append(m.Flags, feed.Flag(flag))
	}
	if !isEmpty(r.motion.Speed) {
		m.Motion = new(r.motion)
	}
	if !isEmpty(r.background.VX) {
		m.Background = new(r.background)
	}
	for _, region := range r.regions {
		if !isEmpty(region.Speed) {
			m.Regions = append(m.Regions, *region)
		}
	}
	return &m
}

// takeSample is the reverse of setSample. A group ends where its cells do.
func (r *row) takeSample() (feed.Sample, error) {
	for _, l := range r.lists {
		width := len(l.cells)
		for width > 0 && isEmpty(*l.cells[width-1]) {
			width--
		}
		*l.field = slices.Grow([]float32(nil), width)
		for i, cell := range l.cells[:width] {
			if isEmpty(*cell) {
				return feed.Sample{}, fmt.Errorf("frame %d of %s has no number in the column %s", r.Frame, r.Source, l.group.Column(i))
			}
			*l.field = append(*l.field, *cell)
		}
	}
	if isEmpty(r.sample.VX) || isEmpty(r.sample.VY) {
		r.sample.VX, r.sample.VY = 0, 0
	}
	return r.sample, nil
}

// mean is a weighted mean that passes over empty cells.
type mean struct{ sum, weight float64 }

func (m *mean) add(v float32, weight float64) {
	if !isEmpty(v) {
		m.sum, m.weight = m.sum+float64(v)*weight, m.weight+weight
	}
}

// value is empty if nothing was added.
func (m mean) value() float32 { return float32(m.sum / m.weight) }
