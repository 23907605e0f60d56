package filters_test

import (
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/filters"
)

func checkOrthonormal(t *testing.T, bank *filters.Bank, tolerance float64) {
	t.Helper()
	near(t, "overlap", bank.Overlap(), 0, tolerance)
	for j := range bank.Outputs() {
		near(t, "length", mat.Norm(bank.Weights().ColView(j), 2), 1, tolerance)
	}
}

func TestDeriveFromAnyStart(t *testing.T) {
	for degree := 1; degree <= 5; degree++ {
		for seed := range uint64(4) {
			bank, err := filters.Derive(filters.DeriveOptions{Degree: degree, Seed: seed})
			if err != nil {
				t.Fatalf("degree %d, seed %d: %v", degree, seed, err)
			}
			checkOrthonormal(t, bank, 1e-6)
		}
	}
}

func TestDerivedBankHasThePapersForm(t *testing.T) {
	derived, printed := must(filters.Derive(filters.DeriveOptions{})).Weights(), filters.Laguerre().Weights()
	for j := range 6 {
		d, p := mat.Col(nil, j, derived), mat.Col(nil, j, printed)
		near(t, "likeness to the printed filter", cosine(d, p), 1, 0.03)
		near(t, "fourth difference of a cubic", d[0]-4*d[1]+6*d[2]-4*d[3]+d[4], 0, 1e-12)
		for channel := range d {
			near(t, "symmetry", d[channel]/d[channel%6], p[channel]/p[channel%6], 1e-9)
		}
	}
}

func TestGramSchmidt(t *testing.T) {
	bank := must(filters.Laguerre().GramSchmidt())
	checkOrthonormal(t, bank, 1e-14)
	near(t, "first filter", cosine(mat.Col(nil, 0, bank.Weights()), mat.Col(nil, 0, filters.Laguerre().Weights())), 1, 1e-14)
	if _, err := filters.Mean().GramSchmidt(); err == nil || !strings.Contains(err.Error(), "filter 5") {
		t.Errorf("dependent filters: %v", err)
	}
}
