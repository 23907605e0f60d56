package results

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/table"
)

// scope says what a column describes.
type scope int

const (
	key scope = iota // tells a frame from the next
	perFrame
	perSample
)

type column struct {
	name  string
	scope scope
	value any // as in a table.Column, or a *[]float32 for a Group
}

type columns []column

// row holds the variables of one row of a table.
type row struct {
	feed.Message
	flags  string
	sample feed.Sample
	lists  []list
}

// list is a group's field of the row's sample, and the variables of its columns.
type list struct {
	group Group
	field *[]float32
	cells []float32
}

// columns is the table's layout, for writing and for reading. Programs count on
// the places of the columns, so a new one goes at the end.
func (r *row) columns() columns {
	return columns{
		{"schema", perFrame, (*table.Int32)(&r.Schema)},
		{"source", key, &r.Source},
		{"run", key, &r.Run},
		{"frame", key, &r.Frame},
		{"time", perFrame, &r.Time},
		{"wall", perFrame, &r.Wall},
		{"width", perFrame, (*table.Int32)(&r.Width)},
		{"height", perFrame, (*table.Int32)(&r.Height)},
		{"bank", key, &r.Bank},
		{"model", perFrame, &r.Model},
		{"flags", perFrame, &r.flags},
		{"x", perSample, &r.sample.X},
		{"y", perSample, &r.sample.Y},
		{"saliency", perSample, &r.sample.Saliency},
		{"features", perSample, &r.sample.Features},
		{"channels", perSample, &r.sample.Channels},
		{"colour", perSample, &r.sample.Colour},
		{"texture", perSample, &r.sample.Texture},
	}
}

// bind returns the columns with each group spread over as many as width says,
// which is also given the group's present values.
func (r *row) bind(width func(Group, []float32) int) (bound columns) {
	for _, c := range r.columns() {
		field, isList := c.value.(*[]float32)
		if !isList {
			bound = append(bound, c)
			continue
		}
		l := list{Group(c.name), field, make([]float32, width(Group(c.name), *field))}
		r.lists = append(r.lists, l)
		for _, cell := range l.group.columns(l.cells) {
			bound = append(bound, column{cell.Name, c.scope, cell.Value})
		}
	}
	return bound
}

func (all columns) of(scopes ...scope) (chosen []table.Column) {
	for _, c := range all {
		if slices.Contains(scopes, c.scope) {
			chosen = append(chosen, table.Column{Name: c.name, Value: c.value})
		}
	}
	return chosen
}

func (r *row) setMessage(m *feed.Message) {
	r.Message, r.flags = *m, ""
	r.Schema = feed.SchemaVersion
	for _, flag := range m.Flags {
		r.flags = strings.TrimSpace(r.flags + " " + string(flag))
	}
}

func (r *row) message() *feed.Message {
	m := r.Message
	m.Schema, m.Type, m.Live = feed.SchemaVersion, feed.TypeFrame, !m.Wall.IsZero()
	for flag := range strings.FieldsSeq(r.flags) {
		m.Flags = append(m.Flags, feed.Flag(flag))
	}
	return &m
}

func (r *row) setSample(s *feed.Sample) error {
	r.sample = *s
	for _, l := range r.lists {
		if len(*l.field) != len(l.cells) {
			return fmt.Errorf("%s has %d %s values a sample, but the table has columns for %d: write JSON Lines, or a folder with a file per source",
				r.Source, len(*l.field), l.group, len(l.cells))
		}
		copy(l.cells, *l.field)
	}
	return nil
}

func (r *row) takeSample() feed.Sample {
	for _, l := range r.lists {
		*l.field = append([]float32(nil), l.cells...)
	}
	return r.sample
}
