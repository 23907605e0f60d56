package filters_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/filters"
)

func TestEverySingleChannelComesBack(t *testing.T) {
	shifted := must(filters.New("shifted", slices.Repeat([]float64{0.3}, 24), filters.Orthonormal().Weights(), filters.Origin{}))
	for _, bank := range []*filters.Bank{filters.Orthonormal(), shifted} {
		r := must(filters.NewRecoverer(bank, 0))
		for c := range filters.Channels {
			for _, got := range []filters.Recovery{r.Single(respond(bank, c), 0), r.Sparse(respond(bank, c))} {
				if !slices.Equal(got.Active, []int{c}) || got.Ambiguous() {
					t.Fatalf("channel %d came back as %+v", c, got)
				}
				near(t, "amplitude", got.Amplitudes[0], 1, 1e-6)
			}
		}
		if got := r.Sparse(respond(bank, 0, 12)); !got.Ambiguous() || len(got.Active) > 0 {
			t.Errorf("opposites came back as %+v", got)
		}
	}
}

func TestParallelSignaturesNeedTheAmplitude(t *testing.T) {
	r, y := must(filters.NewRecoverer(filters.Laguerre(), 0)), respond(filters.Laguerre(), 1)
	if got := r.Single(y, 0); !got.Ambiguous() || got.Rivals[0].Active[0] != 0 {
		t.Errorf("without the amplitude: %+v", got)
	}
	if got := r.Single(y, 1); got.Ambiguous() || got.Active[0] != 1 {
		t.Errorf("with it: %+v", got)
	}
}

func TestThePapersPairs(t *testing.T) {
	classes, anti := map[[2]int]filters.Pair{}, 0
	for _, pair := range must(filters.NewRecoverer(filters.Orthonormal(), 0)).Pairs() {
		classes[[2]int{pair.A + 1, pair.B + 1}] = pair
		if pair.Class == filters.Anti {
			anti++
		}
	}
	for channels, want := range map[[2]int]filters.PairClass{{12, 22}: filters.Independent, {19, 20}: filters.Dominant, {8, 20}: filters.Anti} {
		if got := classes[channels]; got.Class != want {
			t.Errorf("channels %v, counted from 1: %+v, want %s", channels, got, want)
		}
	}
	if len(classes) != 276 || anti != 8 {
		t.Errorf("%d pairs, %d of them anti", len(classes), anti)
	}
}

func TestSparseEstimateExplainsTheFeatures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bank := rapid.SampledFrom([]*filters.Bank{filters.Orthonormal(), filters.Laguerre(), filters.Mean()}).Draw(t, "bank")
		channels, y := make([]float32, 24), make([]float32, 6)
		active := rapid.SliceOfNDistinct(rapid.IntRange(0, 23), 1, 12, rapid.ID).Draw(t, "active")
		for _, c := range active {
			channels[c] = rapid.Float32Range(0.2, 2).Draw(t, "amplitude")
		}
		bank.Apply(y, channels)
		got := must(filters.NewRecoverer(bank, 0)).Sparse(y)

		miss, want := make([]float64, 6), make([]float64, 6)
		for j, v := range y {
			miss[j], want[j] = float64(v), float64(v)
		}
		for i, c := range got.Active {
			floats.AddScaled(miss, -got.Amplitudes[i], bank.Weights().RawRowView(c))
			if got.Amplitudes[i] < 0 {
				t.Fatalf("negative: %+v", got)
			}
		}
		if !(floats.Norm(miss, 2) <= 0.0101*floats.Norm(want, 2)) || len(got.Active) > 6 || len(active) <= 3 && len(got.Active) > len(active) {
			t.Fatalf("%+v misses by %v", got, miss)
		}
	})
}
