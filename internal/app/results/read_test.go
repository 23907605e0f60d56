package results_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/results"
)

func ramp(n int, step float32) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(i) * step
	}
	return values
}

// camera is what the files in testdata hold. It uses every column.
func camera() []*feed.Message {
	start := feed.Message{Schema: 1, Type: feed.TypeStart, Source: "-door", Run: "r", Live: true, Bank: "mine@3fa1c2", Model: "default@91be07"}
	messages, end := []*feed.Message{&start}, start
	for i := range 2 {
		m := start
		m.Type, m.Frame, m.Time, m.Width, m.Height = feed.TypeFrame, 7+i, 0.04*float64(i), 640, 480
		m.Wall, m.Flags = time.UnixMicro(1_800_000_000_000_001).UTC(), []feed.Flag{feed.FlagGap, feed.FlagRepeat}
		sample := feed.Sample{X: 1.5, Y: 2, Saliency: 0.3, Features: ramp(3, -0.1), Channels: ramp(24, 1e-7), Colour: ramp(18, 3), Texture: ramp(2, 0.7)}
		m.Samples = []feed.Sample{sample, sample}
		messages = append(messages, &m)
	}
	end.Type, end.Frames, end.Status = feed.TypeEnd, 2, feed.Complete
	return append(messages, &end)
}

func read(t *testing.T, path string) (messages []*feed.Message, values []float32, err error) {
	err = results.Read(t.Context(), path, results.Handler{
		Want:    results.Channels,
		Message: func(m *feed.Message) error { messages = append(messages, m); return nil },
		Rows:    func(_ int, rows []float32) error { values = append(values, rows...); return nil },
	})
	return messages, values, err
}

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "input")
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func TestExportsReadBack(t *testing.T) {
	for _, name := range []string{"version1.jsonl", "version1.csv", "version1.parquet"} {
		fresh := filepath.Join(t.TempDir(), name)
		sink, err := results.Open(fresh, results.Options{})
		must(t, err)
		for _, m := range camera() {
			must(t, sink.Write(t.Context(), m))
		}
		must(t, sink.Close())
		for _, path := range []string{fresh, filepath.Join("testdata", name)} {
			got, _, err := read(t, path)
			want := camera()
			if path == fresh && name == "version1.csv" { // a camera's rows do not wait for its end
				want[len(want)-1].Status = feed.Interrupted
			}
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
				t.Errorf("%s: %v\n%s", path, err, diff)
			}
		}
	}
}

func TestMatricesReadBack(t *testing.T) {
	want := ramp(6*5000, 0.37)
	for _, name := range []string{"y.npy", "y.csv", "y.parquet"} {
		path := filepath.Join(t.TempDir(), name)
		matrix, err := results.OpenMatrix(path, 6, results.Options{})
		must(t, err)
		must(t, errors.Join(matrix.Write(want), matrix.Commit()))
		if _, got, err := read(t, path); !slices.Equal(got, want) {
			t.Errorf("%s: %d other values, %v", name, len(got), err)
		}
	}
}

func TestChannelsAreFoundByName(t *testing.T) {
	header, row := "label", "cat"
	for i := 23; i >= 0; i-- {
		header += "," + strings.ToUpper(results.Channels.Column(i))
		row += "," + []string{"0", "0.5"}[i%2]
	}
	_, got, err := read(t, file(t, header+"\n"+row+"\n"))
	if !slices.Equal(got, slices.Repeat([]float32{0, 0.5}, 12)) {
		t.Errorf("%v, %v", got, err)
	}
}

func TestRegionsAreFoundInARetypedHeader(t *testing.T) {
	got, _, err := read(t, file(t, "Source,Frame,Time,Motion Speed,Region Door Speed,REGION_DOOR_MOVING\na,1,0.1,2,5,0.5\n"))
	must(t, err)
	if r := got[1].Regions; len(r) != 1 || r[0].Name != "Door" || r[0].Speed != 5 || r[0].Moving != 0.5 {
		t.Errorf("%+v", got[1].Regions)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":           "it is empty",
		"PK\x03\x04": ".xlsx",
		"source,run,frame,time,x,y,saliency,feature_1,feature_2\na,r,1,0,1,1,1,0.1": "row 2 has 8 columns",
		"PAR1 and so on":                       "parquet",
		"schema,source,frame,x,y\n2,a,0,1,1\n": "newer Kinesix",
		"\ufeff\n{\"schema\":1,\"type\":\"start\",\"source\":\"a\"}\r\n{\"sch":        "line 3",
		`{"schema":1,"type":"frame","source":"a","samples":[{"channels":[1, null]}]}`: "null",
	} {
		if _, _, err := read(t, file(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error = %v, want %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{"version1.jsonl", "version1.csv"} {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) { _, _, _ = read(t, file(t, text)) })
}
