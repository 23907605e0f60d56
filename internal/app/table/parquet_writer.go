package table

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
)

// These bound the memory that a file holds until it is written, however wide its rows.
const (
	rowGroupRows  = 1 << 15
	rowGroupCells = 1 << 22
)

type parquetWriter struct {
	writer  *parquet.GenericWriter[any]
	columns []Column
	defined []int           // for each column, the definition level of a cell that is not empty
	batch   [64]parquet.Row // the library is slow to take one row at a time
	waiting int
}

// NewParquetWriter returns a Writer of a file that is compressed with Snappy.
func NewParquetWriter(w io.Writer, columns []Column) Writer {
	p, group := &parquetWriter{columns: columns}, orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		_, node := parquetCell(column.Value)
		defined := 0
		if _, isTime := column.Value.(*time.Time); isTime || column.Optional {
			node, defined = parquet.Optional(node), 1
		}
		p.defined, group.Group[column.Name] = append(p.defined, defined), node
		group.fields = append(group.fields, parquet.Group{column.Name: node}.Fields()...)
	}
	p.writer = parquet.NewGenericWriter[any](w, parquet.NewSchema("sample", group),
		parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(int64(min(rowGroupRows, 1+rowGroupCells/len(columns)))), parquet.PageBufferSize(64<<10))
	return p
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
	float32Node = parquet.Leaf(parquet.FloatType)
	float64Node = parquet.Leaf(parquet.DoubleType)
	timeNode    = parquet.Timestamp(parquet.Microsecond)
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
		return parquet.ByteArrayValue([]byte(strings.ToValidUTF8(*v, "\uFFFD"))), textNode
	}
	panic(fmt.Sprintf("a column cannot hold %T", value))
}

func (p *parquetWriter) WriteRow() error {
	if p.batch[p.waiting] == nil {
		p.batch[p.waiting] = make(parquet.Row, len(p.columns))
	}
	row := p.batch[p.waiting]
	for i := range row {
		value := p.columns[i].Value
		switch v, isFloat := value.(*float32); {
		case isFloat && !math.IsNaN(float64(*v)): // most cells
			row[i] = parquet.FloatValue(*v).Level(0, p.defined[i], i)
		case p.defined[i] > 0 && isEmpty(value):
			row[i] = parquet.NullValue().Level(0, 0, i)
		default:
			cell, _ := parquetCell(value)
			row[i] = cell.Level(0, p.defined[i], i)
		}
	}
	if p.waiting++; p.waiting < len(p.batch) {
		return nil
	}
	return p.flush()
}

func (p *parquetWriter) flush() error {
	_, err := p.writer.WriteRows(p.batch[:p.waiting])
	p.waiting = 0
	return err
}

func (p *parquetWriter) Close(metadata map[string]string) error {
	for key, value := range metadata {
		p.writer.SetKeyValueMetadata(key, value)
	}
	return cmp.Or(p.flush(), p.writer.Close())
}
