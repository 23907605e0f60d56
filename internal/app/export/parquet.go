package export

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/kinesix/kinesix/feed"
)

const (
	// rowGroupRows bounds the memory that a file holds until it is written.
	rowGroupRows = 1 << 15
	// SourcesKey is the Parquet metadata that holds the start and end messages.
	SourcesKey = "kinesix.sources"
)

// frameFields gives frameColumns their Parquet types.
type frameFields struct {
	Schema int32   `parquet:"schema"`
	Source string  `parquet:"source,dict"`
	Run    string  `parquet:"run,dict"`
	Frame  int64   `parquet:"frame"`
	Time   float64 `parquet:"time"`
	Wall   int64   `parquet:"wall,optional,timestamp(microsecond)"`
	Width  int32   `parquet:"width"`
	Height int32   `parquet:"height"`
	Bank   string  `parquet:"bank,dict"`
	Model  string  `parquet:"model,dict"`
	Flags  string  `parquet:"flags,dict"`
}

type parquetTable struct {
	w       io.Writer
	layout  layout
	writer  *parquet.GenericWriter[any] // nil until the columns are known
	sources []json.RawMessage
	values  []float32
	rows    []parquet.Row
}

func (p *parquetTable) start(l layout) {
	p.layout, p.writer = l, newParquetWriter(p.w, reflect.VisibleFields(reflect.TypeFor[frameFields]()), l.sampleColumns())
}

// newParquetWriter has a column for each of fields, and then a float32 one for each name.
func newParquetWriter(w io.Writer, fields []reflect.StructField, names []string) *parquet.GenericWriter[any] {
	// A struct type keeps the columns in order, where a parquet.Group would sort them.
	for i, name := range names {
		fields = append(fields, reflect.StructField{
			Name: fmt.Sprint("Value", i),
			Type: reflect.TypeFor[float32](),
			Tag:  reflect.StructTag(fmt.Sprintf("parquet:%q", name)),
		})
	}
	schema := parquet.NewSchema("sample", parquet.SchemaOf(reflect.New(reflect.StructOf(fields)).Interface()))
	return parquet.NewGenericWriter[any](w, schema,
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowGroupRows), parquet.PageBufferSize(64<<10))
}

func (p *parquetTable) encode(m *feed.Message) (err error) {
	if m.Type != feed.TypeFrame {
		p.sources = append(p.sources, m.AppendJSON(nil))
	}
	if len(m.Samples) == 0 {
		return nil
	}
	if p.writer == nil {
		p.start(layoutOf(&m.Samples[0]))
	}
	text := func(s string) parquet.Value { return parquet.ByteArrayValue([]byte(s)) }
	wall := parquet.NullValue()
	if !m.Wall.IsZero() {
		wall = parquet.Int64Value(m.Wall.UnixMicro()).Level(0, 1, 0)
	}
	frame := parquet.Row{
		parquet.Int32Value(feed.SchemaVersion), text(m.Source), text(m.Run), parquet.Int64Value(int64(m.Frame)), parquet.DoubleValue(m.Time), wall,
		parquet.Int32Value(int32(m.Width)), parquet.Int32Value(int32(m.Height)), text(m.Bank), text(m.Model), text(joinFlags(m.Flags)),
	}
	for column, v := range frame {
		frame[column] = v.Level(0, v.DefinitionLevel(), column)
	}

	p.rows = slices.Grow(p.rows[:0], len(m.Samples))[:len(m.Samples)]
	for i := range m.Samples {
		if p.values, err = p.layout.appendValues(p.values[:0], m.Source, &m.Samples[i]); err != nil {
			return err
		}
		p.rows[i] = appendFloats(append(p.rows[i][:0], frame...), p.values)
	}
	_, err = p.writer.WriteRows(p.rows)
	return err
}

func appendFloats(row parquet.Row, values []float32) parquet.Row {
	for _, v := range values {
		row = append(row, parquet.FloatValue(v).Level(0, 0, len(row)))
	}
	return row
}

func (p *parquetTable) finish() error {
	if p.writer == nil {
		p.start(layout{})
	}
	sources, err := json.Marshal(p.sources)
	if err != nil {
		return err
	}
	p.writer.SetKeyValueMetadata(SourcesKey, string(sources))
	return p.writer.Close()
}
