package table_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/kinesix/kinesix/internal/app/table"
)

func read(text string) (names []string, values []float64, err error) {
	r, err := table.NewText(strings.NewReader(text))
	if err != nil {
		return nil, nil, err
	}
	for err = r.Next(); err == nil; err = r.Next() {
		for column := range r.Columns() {
			v, err := r.Number(column)
			if err != nil {
				return nil, nil, err
			}
			values = append(values, v)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return r.Columns(), values, err
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const clean = "a,b,c\n1.5,-2,0.003\n4,5.25,6\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	named := map[string]string{
		"clean":           clean,
		"semicolons":      "a;b;c\n1,5;-2;0,003\n4;5,25;6",
		"tabs and commas": "a\tb\tc\n1,5\t-2\t3E-03\n4\t5,25\t6\n",
		"quoted commas":   "\"a\",\"b\",\"c\"\n\"1,5\",-2,\"0,003\"\n4,\"5,25\",6\n",
		"Windows":         "\ufeffA,B,C\r\n1.5,−2,0.003\r\n4,5.25,6\r\n",
		"old Mac":         strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":          utf16,
		"blank rows":      "\na,b,c\n\n1.5,-2,0.003\n,,\n \n4,5.25,6\n\n",
		"titles":          "Motion samples, take 2,\n2026,,\n,,\n" + clean,
		"units":           "a,b,c\npx,px,px\n1.5,-2,0.003\n4,5.25,6\n",
		"margins":         ",a,b,c,\n,1.5,-2,0.003,\n,4,5.25,6,\n",
		"pandas index":    ",a,b,c\n7,1.5,-2,0.003\n9,4,5.25,6\n",
		"NumPy":           "# a b c\n  1.5e0  -2   0.003\n4 5.25 6\n# end\n",
		"joined":          "a, b, c\n1.5, -2, 0.003\na, b, c\n4, 5.25, 6\n",
	}
	unnamed := map[string]string{
		"no header":     "1.5,-2,0.003\n4,5.25,6\n",
		"only a title":  "Samples\n1,5;-2;0,003\n4;5,25;6\n",
		"pandas header": "0,1,2\n1.5,-2,0.003\n4,5.25,6\n",
		"pandas, both":  ",0,1,2\n0,1.5,-2,0.003\n1,4,5.25,6\n",
	}
	for i, tables := range []map[string]string{named, unnamed} {
		for name, text := range tables {
			names, values, err := read(text)
			if !slices.Equal(values, []float64{1.5, -2, 0.003, 4, 5.25, 6}) || i == 0 && !slices.EqualFunc(names, []string{"a", "b", "c"}, strings.EqualFold) {
				t.Errorf("%s: %q %v, %v", name, names, values, err)
			}
		}
	}
}

func TestFaultsNameTheirRow(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "no rows of numbers",
		"0,1\n1,0\n0,1\n":                  "row 1 counts its columns, so it may be a header or a sample",
		"a,b\n":                            "no rows of numbers",
		"\x00\x01,2":                       "not a text table",
		"5,2,3\n\n4,5\n7,8,9\n":            "row 3 has 2 columns, but the table has 3",
		"5,2\n4,5,6\n7,8,9\n":              "row 2 has 3 columns, but the table has 2",
		"a,b,c,d\n1,5,2,5,3,5,4,5\n":       "row 2 has 8 columns, but the table has 4",
		"a,b,c\n5,NaN,3\n":                 `row 2, column 2 ("b") holds "NaN"`,
		"5,#N/A,3\n4,5,6\n":                `row 1, column 2 holds "#N/A"`,
		"5,1e39,3\n":                       "not a finite number",
		"5,2,3\n4,,6\n":                    "row 2, column 2 is empty",
		"1,5;2,5\n1.234;0,5\n":             `row 2, column 1 holds "1.234", which has another decimal mark`,
		"a\tb\n1,234\t7\n":                 "decimal comma or a thousands separator",
		"a,b,c\n5,2,3\n4,5,6\nTotal,7,9\n": `row 4, column 1 ("a") holds "Total"`,
		"NA,NA,NA\n5,2,3\n4,5,6\n":         `row 1, column 1 holds "NA"`,
		"a,b,c\n#N/A,2,3\n4,5,6\n":         `row 2, column 1 ("a") holds "#N/A"`,
		"a,b,c\nNA,NA,3\n4,5,6\n":          `row 2, column 1 ("a") holds "NA"`,
	} {
		if _, _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error = %v, want %s", text, err, want)
		}
	}
}

func TestRowsThatLookLikeAHeaderAreKept(t *testing.T) {
	for text, want := range map[string][]float64{
		"a,b\n0,1\n1,0\n0,1\n":                               {0, 1, 1, 0, 0, 1},
		"0,1\n0.0,1.0\n0.5,2.0\n":                            {0, 1, 0.5, 2},
		"0,1\n" + strings.Repeat("0.5,2.5\n", 150) + "0,1\n": append(slices.Repeat([]float64{0.5, 2.5}, 150), 0, 1),
	} {
		if _, got, err := read(text); !slices.Equal(got, want) {
			t.Errorf("%.30q: %v, %v", text, got, err)
		}
	}
}

func TestNamedColumnsMayHoldText(t *testing.T) {
	rows, err := table.NewText(strings.NewReader("\ufeffMy labels\r\n Path ;Label;Start\r\n#1.mp4; walk ;1,5\r\nb, c.mp4;run\r\n"), "path", "label")
	if err != nil {
		t.Fatal(err)
	}
	var path, label string
	var start float64
	var got []string
	cells := table.NewScanner(rows, []table.Column{{Name: "path", Value: &path}, {Name: "label", Value: &label}, {Name: "start", Value: &start, Optional: true}})
	err = table.Each(rows, func() error {
		err := cells.Scan()
		got = append(got, fmt.Sprint(path, "|", label, "|", start))
		return err
	})
	if want := []string{"#1.mp4|walk|1.5", "b, c.mp4|run|NaN"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("%q, %v", got, err)
	}
}

func FuzzText(f *testing.F) {
	f.Add("title\n,a;b\n0,1;\"2\"\r\n# 3\n")
	f.Add("2026\n0 1 2\n4 5 6\n")
	f.Fuzz(func(t *testing.T, text string) {
		if names, values, err := read(text); err == nil && len(values)%len(names) != 0 {
			t.Errorf("%d values in %d columns", len(values), len(names))
		}
	})
}
