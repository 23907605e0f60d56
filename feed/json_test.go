package feed_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

func fixture(tb testing.TB) string {
	tb.Helper()
	data, err := os.ReadFile("testdata/schema1.jsonl")
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func TestStoredMessagesAreWrittenBackUnchanged(t *testing.T) {
	var written []byte
	for _, m := range feedtest.Lines(t, fixture(t)) {
		written = append(m.AppendJSON(written), '\n')
	}
	if diff := cmp.Diff(fixture(t), string(written)); diff != "" {
		t.Error(diff)
	}
}

func TestMessagesReadBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := feedtest.Clip{Source: "a", Frames: 2, Samples: 1}.Messages()[2]
		want.Run = rapid.String().Draw(t, "run")
		want.Time = rapid.Float64Range(0, 1e9).Draw(t, "time")
		// The decoder refuses the very largest float32 as out of range.
		largest := math.Nextafter32(math.MaxFloat32, 0)
		numbers := rapid.SliceOfN(rapid.Float32Range(-largest, largest), 1, 24)
		s := &want.Samples[0]
		s.Features, s.Colour, s.Texture = numbers.Draw(t, "features"), numbers.Draw(t, "colour"), numbers.Draw(t, "texture")
		if rapid.Bool().Draw(t, "measured") {
			n := rapid.SliceOfN(rapid.Float32Range(-largest, largest), 4, 4).Draw(t, "whole frame")
			want.Motion, want.Background = &feed.Motion{Speed: n[0], VX: n[1], VY: n[2], Moving: n[3]}, &feed.Background{VX: n[3], VY: n[2], Zoom: n[1], Roll: n[0]}
			want.Regions = feed.Regions{{Name: "z" + rapid.String().Draw(t, "region"), Motion: *want.Motion}, {Name: "a"}}
			s.VX, s.VY = n[0], n[1]
		}

		data, err := json.Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		got, err := feed.Decode(data)
		if err != nil {
			t.Fatal(err)
		}
		var standard feed.Message
		if err := json.Unmarshal(data, &standard); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got) + cmp.Diff(want, &standard); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestAppendJSONAllocatesNothing(t *testing.T) {
	for _, m := range feedtest.Lines(t, fixture(t)) {
		buffer := m.AppendJSON(nil)
		if n := testing.AllocsPerRun(100, func() { buffer = m.AppendJSON(buffer[:0]) }); n > 0 {
			t.Errorf("%s: %v allocations", m.Type, n)
		}
	}
}

func TestDecodeAndSchemaRefuseWhatIsNoMessage(t *testing.T) {
	for _, text := range []string{
		``, `null`, `[]`, `{}`, `{"schema":1`, `{"schema":1,"type":"frames","source":"a"}`, `{"schema":1,"type":"end"}`,
		`{"schema":1,"type":"frame","source":"a","frame":-1}`, `{"schema":1,"type":"frame","source":"a","frame":"1"}`,
	} {
		if _, err := feed.Decode([]byte(text)); err == nil {
			t.Errorf("Decode accepted %s", text)
		}
		if feedtest.Validate([]byte(text)) == nil {
			t.Errorf("the schema accepted %s", text)
		}
	}
	if _, err := feed.Decode([]byte(`{"schema":2,"frame":"new"}`)); !errors.Is(err, feed.ErrNewerSchema) {
		t.Errorf("schema 2: %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	for line := range strings.Lines(fixture(f)) {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := feed.Decode(data); err == nil && !json.Valid(m.AppendJSON(nil)) {
			t.Errorf("wrote invalid JSON: %s", m.AppendJSON(nil))
		}
	})
}

func TestSafeName(t *testing.T) {
	for name, want := range map[string]string{
		"street-1_a": "street-1_a", "a.b *>": "a_b___", "Straße 東京": "Straße_東京", "../x": "___x", "": "_", "NUL": "NUL_", "com1": "com1_", "\xff": "_",
	} {
		if got := feed.SafeName(name); got != want {
			t.Errorf("SafeName(%q) = %q, want %q", name, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		safe := feed.SafeName(strings.Repeat(rapid.String().Draw(t, "name"), rapid.IntRange(1, 50).Draw(t, "times")))
		if safe == "" || len(safe) > 160 || !utf8.ValidString(safe) || strings.ContainsAny(safe, ".*>/\\: \t\r\n\x00") || feed.SafeName(safe) != safe {
			t.Fatalf("%q is not safe", safe)
		}
	})
}

func BenchmarkJSON(b *testing.B) {
	benchmarkJSON(b, feedtest.Clip{Source: "street", Run: feed.NewRun(), Frames: 2, Samples: 10}.Messages()[2])
}

func benchmarkJSON(b *testing.B, m *feed.Message) {
	data := m.AppendJSON(nil)
	b.Run("append", func(b *testing.B) {
		for b.Loop() {
			data = m.AppendJSON(data[:0])
		}
	})
	b.Run("decode", func(b *testing.B) {
		for b.Loop() {
			if _, err := feed.Decode(data); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkJSONOf256Regions(b *testing.B) {
	for name, share := range map[string]float32{"still": 0, "shaking": 1} {
		m := feedtest.Clip{Source: "street", Run: feed.NewRun(), Frames: 2, Samples: 10}.Messages()[2]
		random := rand.New(rand.NewPCG(1, 2))
		speed := func() float32 { return share * 50 * random.Float32() }
		m.Regions = nil
		for i := range 256 {
			motion := feed.Motion{Speed: speed(), VX: speed(), VY: -speed(), Moving: float32(i%8/7) * speed() / 50}
			m.Regions = append(m.Regions, feed.Region{Name: fmt.Sprintf("r%dc%d", i/16+1, i%16+1), Motion: motion})
		}
		b.Run(name, func(b *testing.B) { benchmarkJSON(b, m) })
	}
}
