package table

import (
	"fmt"
	"io"
	"reflect"
	"time"

	"github.com/parquet-go/parquet-go"
)

// rowGroupRows bounds the memory that a file holds until it is written.
const rowGroupRows = 1 << 15

type parquetWriter struct {
	writer  *parquet.GenericWriter[any]
	columns []Column
	rows    [1]parquet.Row
}

// NewParquetWriter returns a Writer of a file that is compressed with Snappy.
func NewParquetWriter(w io.Writer, columns []Column) Writer {
	group := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		_, node := parquetCell(column.Value)
		group.Group[column.Name] = node
		group.fields = append(group.fields, parquet.Group{column.Name: node}.Fields()...)
	}
	return &parquetWriter{columns: columns, writer: parquet.NewGenericWriter[any](w, parquet.NewSchema("sample", group),
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(rowGroupRows), parquet.PageBufferSize(64<<10))}
}

// orderedGroup keeps the columns in order, where a parquet.Group would sort them.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

// GoType is never filled, since rows are written cell by cell. A Group's would need
// every name to make a Go identifier.
func (orderedGroup) GoType() reflect.Type { return reflect.TypeFor[map[string]any]() }

var (
	float32Node = parquet.Optional(parquet.Leaf(parquet.FloatType))
	float64Node = parquet.Optional(parquet.Leaf(parquet.DoubleType))
	timeNode    = parquet.Optional(parquet.Timestamp(parquet.Microsecond))
	textNode    = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	int64Node   = parquet.Int(64)
	int32Node   = parquet.Int(32)
)

func parquetCell(value any) (parquet.Value, parquet.Node) {
	switch v := value.(type) {
	case *float32:
		return parquet.FloatValue(*v), float32Node
	case *float64:
		return parquet.DoubleValue(*v), float64Node
	case *time.Time:
		return parquet.Int64Value(v.UnixMicro()), timeNode
	case *int:
		return parquet.Int64Value(int64(*v)), int64Node
	case *Int32:
		return parquet.Int32Value(int32(*v)), int32Node
	case *string:
		return parquet.ByteArrayValue([]byte(*v)), textNode
	}
	panic(fmt.Sprintf("a column cannot hold %T", value))
}

func (p *parquetWriter) WriteRow() error {
	row := p.rows[0][:0]
	for i, column := range p.columns {
		cell, node := parquetCell(column.Value)
		definition := 0
		if isEmpty(column.Value) {
			cell = parquet.NullValue()
		} else if node.Optional() {
			definition = 1
		}
		row = append(row, cell.Level(0, definition, i))
	}
	p.rows[0] = row
	_, err := p.writer.WriteRows(p.rows[:])
	return err
}

func (p *parquetWriter) Close(metadata map[string]string) error {
	for key, value := range metadata {
		p.writer.SetKeyValueMetadata(key, value)
	}
	return p.writer.Close()
}
