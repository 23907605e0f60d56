package table_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/kinesix/kinesix/internal/app/table"
)

func TestParquetNumbersFollowTheirLogicalType(t *testing.T) {
	type row struct {
		Small    int32   `parquet:"small,decimal(2:9)"`
		Large    int64   `parquet:"large,decimal(3:18)"`
		Bytes    [9]byte `parquet:"bytes,decimal(1:20)"`
		Unsigned uint32  `parquet:"unsigned"`
		Day      int32   `parquet:"day,date"`
	}
	minusFifteen := [9]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xf1}
	var file bytes.Buffer
	if err := parquet.Write(&file, []row{{125, -2500, minusFifteen, 4_000_000_000, 20_000}}); err != nil {
		t.Fatal(err)
	}
	rows, err := table.NewParquet(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil || rows.Next() != nil {
		t.Fatal("no row:", err)
	}
	var got []float64
	for column := range rows.Columns() {
		if v, err := rows.Number(column); err == nil {
			got = append(got, v)
		}
	}
	if want := []float64{1.25, -2.5, -1.5, 4e9}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v and no number for the date", got, want)
	}
}
