package table

import (
	"math"
	"math/big"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// numberReader returns what turns a column's cells into numbers, or into NaN if they
// are something else. The stored bits mean nothing without the column's logical type.
func numberReader(t parquet.Type) func(parquet.Value) float64 {
	logical := t.LogicalType()
	if logical == nil {
		return stored
	}
	switch kind := logical.Value.(type) {
	case *format.DecimalType:
		unit := math.Pow10(int(kind.Scale))
		return func(cell parquet.Value) float64 { return unscaled(cell) / unit }
	case *format.IntType:
		if kind.IsSigned {
			return stored
		} else if t.Kind() == parquet.Int32 {
			return func(cell parquet.Value) float64 { return float64(cell.Uint32()) }
		}
		return func(cell parquet.Value) float64 { return float64(cell.Uint64()) }
	}
	return func(parquet.Value) float64 { return math.NaN() } // such as a date, or text
}

func stored(cell parquet.Value) float64 {
	switch cell.Kind() {
	case parquet.Float:
		return float64(cell.Float())
	case parquet.Double:
		return cell.Double()
	case parquet.Int32:
		return float64(cell.Int32())
	case parquet.Int64:
		return float64(cell.Int64())
	}
	return math.NaN()
}

// unscaled returns a decimal's digits: an integer, or bytes in two's complement.
func unscaled(cell parquet.Value) float64 {
	if kind := cell.Kind(); kind != parquet.ByteArray && kind != parquet.FixedLenByteArray {
		return stored(cell)
	}
	bytes := cell.ByteArray()
	digits := new(big.Int).SetBytes(bytes)
	if len(bytes) > 0 && bytes[0] >= 0x80 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	v, _ := digits.Float64()
	return v
}
