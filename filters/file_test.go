package filters_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/filters"
)

func TestVersion1File(t *testing.T) {
	bank, err := filters.Find("testdata/version1.json", "renamed@91be07")
	if err != nil {
		t.Fatal(err)
	}
	features := make([]float32, 2)
	bank.Apply(features, []float32{2, 4, 7})
	if !slices.Equal(features, []float32{-3, 9}) || bank.Name() != "version1" || bank.Origin().Samples != 1000 {
		t.Errorf("%s %+v gives %v", bank.ID(), bank.Origin(), features)
	}
}

func TestLoadRefusals(t *testing.T) {
	_, err := filters.Find("testdata/version1.json", "paper@000000")
	if !errors.Is(err, filters.ErrOtherModel) || !strings.Contains(err.Error(), "default@91be07") {
		t.Errorf("another model: %v", err)
	}
	if _, err := filters.Load("ica", "mine@000000"); !errors.Is(err, filters.ErrOtherModel) {
		t.Errorf("ica for an unknown model: %v", err)
	}
	for name, want := range map[string]string{"testdata/version1.json": "takes 3 inputs", "orthonormall": "is not orthonormal"} {
		if _, err := filters.Load(name, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Load(%q) = %v, want %q", name, err, want)
		}
	}
}

func TestReadNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":2,"weights":"elsewhere"}`:    "version 2 is newer",
		`{"weights":[[1]]}`:                      `needs "mean"`,
		`{"mean":[0,0],"weights":[[1,2],[3]]}`:   "row 2 of weights has 1",
		`{"mean":[0],"weights":[[1],[2]]}`:       "mean has 1 numbers but weights has 2 rows",
		`{"mean":[null],"weights":[[1]]}`:        "not null",
		`{"mean":[0],"weights":[[1e300]]}`:       "finite",
		`{"mean":[0],"weights":[[0]]}`:           "every weight is zero",
		"{\n\"mean\":[0],\n\"weights\":[[NaN]]}": "line 3",
	} {
		if _, err := filters.Read(strings.NewReader(text), "b"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Read(%s) = %v, want %q", text, err, want)
		}
	}
}

func TestFileRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inputs, outputs := rapid.IntRange(1, 8).Draw(t, "inputs"), rapid.IntRange(1, 4).Draw(t, "outputs")
		numbers := func(n int) []float64 { return rapid.SliceOfN(rapid.Float64Range(-1e9, 1e9), n, n).Draw(t, "numbers") }
		origin := filters.Origin{Method: "pca", Inputs: []string{"[ 1,  2 ]", rapid.String().Draw(t, "input")}}
		bank, err := filters.New("my bank.v2", numbers(inputs), mat.NewDense(inputs, outputs, numbers(inputs*outputs)), origin)
		if err != nil {
			t.Skip(err)
		}
		file := bytes.NewBufferString("\ufeff")
		if err := bank.Write(file); err != nil {
			t.Fatal(err)
		}
		back, err := filters.Read(file, "my_bank_v2")
		if err != nil {
			t.Fatal(err)
		}
		if back.ID() != bank.ID() || !mat.Equal(back.Weights(), bank.Weights()) || !cmp.Equal(back.Origin(), origin) {
			t.Fatalf("%s came back as %s", bank.ID(), back.ID())
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(`{"version":1,"mean":[0,1],"weights":[[1,2],[3,4]]}`)
	f.Fuzz(func(_ *testing.T, text string) {
		if bank, err := filters.Read(strings.NewReader(text), "fuzz"); err == nil {
			respond(bank, 0)
		}
	})
}
