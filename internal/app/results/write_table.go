package results

import (
	"encoding/json"
	"io"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/table"
)

// sourcesKey is the Parquet metadata that holds the start and end messages.
const sourcesKey = "kinesix.sources"

var tableWriters = map[string]func(io.Writer, []table.Column) table.Writer{
	"csv":     table.NewCSVWriter,
	"parquet": table.NewParquetWriter,
}

// tableEncoder writes a row for each sample. The first sample fixes the columns.
type tableEncoder struct {
	w       io.Writer
	format  string
	row     row
	rows    table.Writer // nil until the columns are known
	sources []json.RawMessage
}

func (t *tableEncoder) start(first feed.Sample) {
	t.row.sample = first
	columns := t.row.bind(func(_ Group, values []float32) int { return len(values) })
	t.rows = tableWriters[t.format](t.w, columns.of(key, perFrame, perSample))
}

func (t *tableEncoder) encode(m *feed.Message) error {
	if m.Type != feed.TypeFrame {
		t.sources = append(t.sources, m.AppendJSON(nil))
	}
	t.row.setMessage(m)
	for i := range m.Samples {
		if t.rows == nil {
			t.start(m.Samples[0])
		}
		if err := t.row.setSample(&m.Samples[i]); err != nil {
			return err
		}
		if err := t.rows.WriteRow(); err != nil {
			return err
		}
	}
	return nil
}

func (t *tableEncoder) finish() error {
	if t.rows == nil {
		t.start(feed.Sample{})
	}
	sources, err := json.Marshal(t.sources)
	if err != nil {
		return err
	}
	return t.rows.Close(map[string]string{sourcesKey: string(sources)})
}
