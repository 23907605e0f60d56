package filters_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/filters"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %g, want %g ± %g", what, got, want, tolerance)
	}
}

func cosine(a, b []float64) float64 {
	return floats.Dot(a, b) / (floats.Norm(a, 2) * floats.Norm(b, 2))
}

// respond returns the features when the given channels are 1 and the rest 0.
func respond(bank *filters.Bank, active ...int) []float32 {
	channels, features := make([]float32, bank.Inputs()), make([]float32, bank.Outputs())
	for _, channel := range active {
		channels[channel] = 1
	}
	bank.Apply(features, channels)
	return features
}

func TestOrthonormalColumnsAndRows(t *testing.T) {
	w := filters.Orthonormal().Weights()
	for j, squaredNorm := range []float64{0.933, 0.933, 0.933, 0.933, 1, 1} {
		column := mat.Col(nil, j, w)
		near(t, "column sum", floats.Sum(column), 0, 1e-12)
		near(t, "squared norm", floats.Dot(column, column), squaredNorm, 0.003)
		for k := range j {
			near(t, "product of columns", floats.Dot(column, mat.Col(nil, k, w)), 0, 1e-12)
		}
	}
	for i := range filters.Channels {
		near(t, "absolute row sum", floats.Norm(w.RawRowView(i), 1), 0.773, 0.0011)
	}
}

func TestOrthonormalOpposites(t *testing.T) {
	var opposites [][2]int
	for a := range filters.Channels {
		for b := a + 1; b < filters.Channels; b++ {
			if slices.Equal(respond(filters.Orthonormal(), a, b), make([]float32, 6)) {
				opposites = append(opposites, [2]int{a + 1, b + 1})
			}
		}
	}
	want := [][2]int{{1, 13}, {2, 14}, {5, 17}, {6, 18}, {7, 19}, {8, 20}, {11, 23}, {12, 24}}
	if !slices.Equal(opposites, want) {
		t.Errorf("opposites, counted from 1 = %v, want %v", opposites, want)
	}
}

func TestOrthonormalGivesDirection(t *testing.T) {
	for direction, want := range []float64{0, 90, 180, -90} {
		first := direction * filters.Scales
		y := respond(filters.Orthonormal(), first, first+1, first+2, first+3, first+4, first+5)
		near(t, "angle", math.Atan2(float64(y[2]+y[3]), float64(y[2]-y[3]))*180/math.Pi, want, 1e-6)
	}
}

func TestLaguerreAsPrinted(t *testing.T) {
	w := filters.Laguerre().Weights()
	var worst float64
	for j := range 6 {
		column := mat.Col(nil, j, w)
		if balanced := math.Abs(floats.Sum(column)) < 1e-12; balanced != (j < 4) {
			t.Errorf("column %d sums to %g", j+1, floats.Sum(column))
		}
		for k := range j {
			worst = max(worst, math.Abs(cosine(column, mat.Col(nil, k, w))))
		}
	}
	near(t, "largest normalised product", worst, 0.034, 0.0005)
	for first := 0; first < filters.Channels; first += filters.Scales {
		near(t, "cosine of rows 1 and 2", cosine(w.RawRowView(first), w.RawRowView(first+1)), 1, 1e-3)
		near(t, "cosine of rows 5 and 6", cosine(w.RawRowView(first+4), w.RawRowView(first+5)), 1, 1e-3)
	}
}

func TestMeanAveragesScales(t *testing.T) {
	got := respond(filters.Mean(), 0, 1, 2, 3, 4, 5, 18, 19, 20)
	if want := []float32{1, 0, 0, 0.5, 0.5, 0.25}; !slices.Equal(got, want) {
		t.Errorf("features = %v, want %v", got, want)
	}
}

func TestApplyDoesNotAllocate(t *testing.T) {
	bank, channels, features := filters.Orthonormal(), make([]float32, 24), make([]float32, 6)
	if n := testing.AllocsPerRun(10, func() { bank.Apply(features, channels) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
