package saved

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/export"
	"github.com/kinesix/kinesix/internal/app/table"
)

// exportRows reads the columns of a CSV or Parquet export by name. Those that a
// user has dropped read as zero. The first fault sticks.
type exportRows struct {
	table.Reader
	columns map[string]int
	groups  [export.Groups][]int
	err     error
}

func (r *exportRows) text(name string) string {
	if column, ok := r.columns[name]; ok {
		return strings.TrimPrefix(r.Text(column), "'") // the guard against spreadsheets' formulas
	}
	return ""
}

func (r *exportRows) number(name string) (v float64) {
	if column, ok := r.columns[name]; ok && r.err == nil {
		v, r.err = r.Number(column)
	}
	return v
}

func (r *exportRows) continues(m *feed.Message) bool {
	return m != nil && int(r.number("frame")) == m.Frame && r.text("source") == m.Source && r.text("run") == m.Run && r.text("bank") == m.Bank
}

func (r *exportRows) frame() *feed.Message {
	if version := r.number("schema"); version > feed.SchemaVersion {
		r.err = fmt.Errorf("table of schema %g: %w", version, feed.ErrNewerSchema)
	}
	m := &feed.Message{
		Schema: feed.SchemaVersion, Type: feed.TypeFrame, Source: r.text("source"), Run: r.text("run"), Bank: r.text("bank"), Model: r.text("model"),
		Frame: int(r.number("frame")), Time: r.number("time"), Width: int(r.number("width")), Height: int(r.number("height")),
	}
	if wall := r.text("wall"); wall != "" && r.err == nil {
		m.Live = true
		m.Wall, r.err = time.Parse(time.RFC3339, strings.Replace(wall, " ", "T", 1)) // pandas writes a space
	}
	for flag := range strings.FieldsSeq(r.text("flags")) {
		m.Flags = append(m.Flags, feed.Flag(flag))
	}
	return m
}

func (r *exportRows) sample() feed.Sample {
	s := feed.Sample{X: float32(r.number("x")), Y: float32(r.number("y")), Saliency: float32(r.number("saliency"))}
	for g, columns := range r.groups {
		if r.err == nil && columns != nil {
			*export.Group(g).Of(&s), r.err = appendNumbers(make([]float32, 0, len(columns)), r.Reader, columns)
		}
	}
	return s
}

func readExport(rows table.Reader, sources string, h Handler) error {
	r := &exportRows{Reader: rows, columns: map[string]int{}}
	for column, name := range rows.Columns() {
		r.columns[name] = column
	}
	for g := range export.Groups {
		if g == h.Want || !h.Only {
			r.groups[g] = groupColumns(rows.Columns(), g)
		}
	}
	out := framer{handle: h.Message, ends: map[track]*feed.Message{}}
	if err := json.Unmarshal([]byte(cmp.Or(sources, "[]")), &out.stored); err != nil {
		return fmt.Errorf("metadata %s: %w", export.SourcesKey, err)
	}

	var m *feed.Message
	for r.err == nil {
		if err := r.Next(); errors.Is(err, io.EOF) {
			return out.finish(m)
		} else if err != nil {
			return err
		}
		if !r.continues(m) {
			if err := out.frame(m); err != nil {
				return err
			}
			m = r.frame()
		}
		m.Samples = append(m.Samples, r.sample())
	}
	return r.err
}

type track struct{ source, run, bank string }

// framer puts a start and an end around each source's frames.
type framer struct {
	handle func(*feed.Message) error
	stored []feed.Message // the starts and ends that the file itself holds
	ends   map[track]*feed.Message
	order  []*feed.Message
}

func (f *framer) frame(m *feed.Message) error {
	if m == nil {
		return nil
	}
	key := track{m.Source, m.Run, m.Bank}
	if f.ends[key] == nil {
		f.ends[key] = f.edge(m, feed.TypeEnd)
		f.ends[key].Frames = 0 // frames without samples have no rows
		f.order = append(f.order, f.ends[key])
		if err := f.handle(f.edge(m, feed.TypeStart)); err != nil {
			return err
		}
	}
	f.ends[key].Frames++
	return f.handle(m)
}

func (f *framer) edge(m *feed.Message, kind feed.Type) *feed.Message {
	if i := slices.IndexFunc(f.stored, func(s feed.Message) bool {
		return s.Type == kind && s.Source == m.Source && s.Run == m.Run && s.Bank == m.Bank
	}); i >= 0 {
		return &f.stored[i]
	}
	edge := &feed.Message{Schema: m.Schema, Type: kind, Source: m.Source, Run: m.Run, Live: m.Live, Bank: m.Bank, Model: m.Model}
	if kind == feed.TypeEnd {
		edge.Status = feed.Complete
	}
	return edge
}

func (f *framer) finish(last *feed.Message) error {
	err := f.frame(last)
	for _, end := range f.order {
		if err == nil {
			err = f.handle(end)
		}
	}
	return err
}
