package recognition

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/kernel/vec"
	"github.com/kinesix/kinesix/motioncontext"
)

func TestTheVocabularyIsForTheShippedContext(t *testing.T) {
	if got, want := shipped().ContextBank, motioncontext.Shipped().ID(); got != want || contextLen != motioncontext.Len {
		t.Errorf("it was learned on %s, not %s: see internal/learn", got, want)
	}
}

func TestAMirrorImageChangesOnlyTheSignOfTheOddHalf(t *testing.T) {
	signs := motioncontext.Shipped().Mirror()
	mirrored := footage()[4].edited(func(m *feed.Message) {
		if b := m.Background; b != nil {
			b.VX = -b.VX
		}
		for i := range m.Samples {
			s := &m.Samples[i]
			y := s.Features
			s.X, s.VX, y[0], y[1], y[2], y[3] = float32(m.Width)-s.X, -s.VX, y[1], y[0], y[3], y[2]
			vec.Mul(s.Context, s.Context, signs)
		}
	})
	even, odd := halves(stretchesOf(t, new(Embedder), footage()[4])[0].Vector)
	mirrorEven, mirrorOdd := halves(stretchesOf(t, new(Embedder), mirrored)[0].Vector)
	if agreement := vec.Dot(even, mirrorEven) - vec.Dot(odd, mirrorOdd); !(math.Abs(float64(agreement)-1) < 1e-3) {
		t.Errorf("they agree by %g", agreement)
	}
}

func TestWindows(t *testing.T) {
	recording := joined(footage()[3:8]...)
	live := recording.edited(func(m *feed.Message) { m.Live = true })
	for _, c := range []struct {
		name   string
		window float64
		clip   clip
		want   string
	}{
		{"a whole clip", 0, recording, "0-5 (0-149)"},
		{"a last window that is half full", 2, recording, "0-2 (0-59) 2-4 (60-119) 4-5 (120-149)"},
		{"a short last window", 2.4, recording, "0-2.4 (0-71) 2.4-4.8 (72-143)"},
		{"a clip shorter than a window", 60, recording, "0-5 (0-149)"},
		{"a camera joined late and never ended", 0, live[41 : len(live)-1], "0-2 (40-59) 2-4 (60-119) 4-5 (120-149)"},
		{"a gap", 1, slices.Concat(recording[:31], recording[121:]), "0-1 (0-29) 4-5 (120-149)"},
		{"no frames", 1, clip{recording[0], recording[len(recording)-1]}, "0-0 (0-0)"},
	} {
		var got []string
		for _, s := range stretchesOf(t, &Embedder{Window: c.window}, c.clip) {
			got = append(got, fmt.Sprintf("%g-%g (%d-%d)", s.Start, s.End, s.FirstFrame, s.LastFrame))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", c.name, got, c.want)
		}
	}
}

func TestNoNumbersMakeAVectorInfinite(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		number := rapid.Float32()
		outputs := rapid.IntRange(1, 14).Draw(r, "outputs")
		c := footage()[0][:6].edited(func(m *feed.Message) {
			m.Time, m.Samples = float64(number.Draw(r, "time")), m.Samples[:min(len(m.Samples), 2)]
			for i := range m.Samples {
				s := &m.Samples[i]
				s.X, s.VY, s.Context[3] = number.Draw(r, "x"), number.Draw(r, "vy"), number.Draw(r, "context")
				s.Features = rapid.SliceOfN(number, outputs, outputs).Draw(r, "features")
			}
		})
		vector := stretchesOf(t, new(Embedder), c)[0].Vector
		if length := vec.Dot(vector, vector); !(length > 0 && length < 1.001) {
			r.Fatalf("its squared length is %g", length)
		}
	})
}

func TestAModelRefusesOtherFeaturesOnce(t *testing.T) {
	for reason, c := range map[string]clip{
		"run ingest with --context":  footage()[0].withoutContext(),
		"the bank laguerre@1":        footage()[0].edited(func(m *feed.Message) { m.Bank = "laguerre@1" }),
		"the motion model paper@1":   footage()[0].edited(func(m *feed.Message) { m.Model = "paper@1" }),
		"has velocity":               footage()[0].edited(func(m *feed.Message) { m.Motion = nil }),
		"their context is context@1": footage()[0].edited(func(m *feed.Message) { m.ContextBank = "context@1" }),
	} {
		embedder := trained().Embedder(0)
		var refusals []error
		for _, m := range c {
			if s, err := embedder.Add(m); err != nil || s != nil {
				refusals = append(refusals, err)
			}
		}
		if len(refusals) != 1 || !errors.Is(refusals[0], ErrUnsuited) || !strings.Contains(refusals[0].Error(), reason) {
			t.Errorf("want %q, got %v", reason, refusals)
		}
	}
}

func TestModelFiles(t *testing.T) {
	var file bytes.Buffer
	if err := trained().Write(&file); err != nil {
		t.Fatal(err)
	}
	load := func(text string) (*Model, error) {
		path := filepath.Join(t.TempDir(), "model.json")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		return LoadModel(path)
	}
	if model := must(load(file.String())); model.ID() != trained().ID() || model.Training.Clips["left"] != 4 {
		t.Errorf("it came back as %s, with %+v", model.ID(), model.Training)
	}
	edited := func(from, to string) string { return strings.Replace(file.String(), from, to, 1) }
	for reason, text := range map[string]string{
		"from a newer Kinesix":      `{"version":3,"labels":{}}`,
		"Kinesix 0.1.0":             `{"version":1,"labels":["a","b"],"weights":[1,2]}`,
		"not a model":               `{"version":1,"mean":[0],"weights":[[1]]}`,
		"unexpected EOF":            file.String()[:5000],
		"trained with vocabulary@0": edited("vocabulary@", "vocabulary@0"),
		"damaged":                   edited(`"left",`, ""),
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("want %q, got %v", reason, err)
		}
	}
}

// If this fails after the vocabulary was learned again, so will the models that users have stored.
func TestAStoredModelStillOpens(t *testing.T) {
	model, err := LoadModel("testdata/model-2.json")
	if err != nil || !slices.Equal(model.Labels, []string{"left", "right"}) {
		t.Error(err)
	}
}

// BenchmarkCamera decodes and labels a second of one camera with context.
func BenchmarkCamera(b *testing.B) {
	var lines [][]byte
	for _, m := range footage()[0] {
		lines = append(lines, m.AppendJSON(nil))
	}
	model := trained()
	embedder := model.Embedder(0)
	for b.Loop() {
		for _, line := range lines {
			if s := must(embedder.Add(must(feed.Decode(line)))); s != nil {
				must(model.Classify(s))
			}
		}
	}
}
