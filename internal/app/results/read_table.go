package results

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/table"
)

// readExport turns the rows of a CSV or Parquet export back into messages. Columns
// that a user has dropped read as zero.
func readExport(rows table.Reader, sources string, h Handler) error {
	out := framer{handle: h.Message, ends: map[feed.Track]*feed.Message{}}
	if err := json.Unmarshal([]byte(cmp.Or(sources, "[]")), &out.stored); err != nil {
		return fmt.Errorf("metadata %s: %w", sourcesKey, err)
	}
	r := new(row)
	columns := r.bind(func(g Group, _ []float32) int {
		if h.Only && g != h.Want {
			return 0
		}
		return len(g.find(rows.Columns()))
	})
	ofFrame := table.NewScanner(rows, columns.of(perFrame))
	ofRow := table.NewScanner(rows, columns.of(key, perSample))

	var m *feed.Message
	for {
		err := rows.Next()
		if errors.Is(err, io.EOF) {
			return out.finish(m)
		}
		if err == nil {
			err = ofRow.Scan()
		}
		if err == nil && (m == nil || m.Frame != r.Frame || m.Source != r.Source || m.Run != r.Run || m.Bank != r.Bank) {
			err = cmp.Or(out.frame(m), ofFrame.Scan())
			m = r.message()
		}
		if err != nil {
			return err
		}
		if r.Schema > feed.SchemaVersion {
			return fmt.Errorf("table of schema %d: %w", r.Schema, feed.ErrNewerSchema)
		}
		m.Samples = append(m.Samples, r.takeSample())
	}
}

// framer puts a start and an end around each source's frames.
type framer struct {
	handle func(*feed.Message) error
	stored []feed.Message // the starts and ends that the file itself holds
	ends   map[feed.Track]*feed.Message
	order  []*feed.Message
}

func (f *framer) frame(m *feed.Message) error {
	if m == nil {
		return nil
	}
	key := m.Track()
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
		return s.Type == kind && s.Track() == m.Track()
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
