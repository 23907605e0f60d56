package gabor_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/filters/patch"
)

const size = 21

// synthetic draws a filter anywhere in the range that learned ones cover. A
// double-Gabor's modulations are fast enough to show within its envelope.
func synthetic(random *rand.Rand, class gabor.Class) gabor.Params {
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	p := gabor.Params{
		A: math.Exp(between(-8, 8)), X: between(4, 16), Y: between(4, 16), Theta: between(-7, 7),
		GammaX: between(0.2, 0.9), GammaY: between(0.15, 0.7), KX: between(0.4, 2.8), PhiX: between(-7, 7),
	}
	if class == gabor.DoubleGabor {
		p.KX, p.KY, p.PhiY = between(1.5*p.GammaX, 2.2), between(1.5*p.GammaY, 2), between(-7, 7)
	}
	return p
}

func fitAll(t *testing.T, values []float32) []gabor.Fit {
	t.Helper()
	fits, err := gabor.Filters{Size: size, Values: values}.Fit(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return fits
}

// The noise on every pixel is 2% of the filter's peak.
func TestClassOfNoisyFilters(t *testing.T) {
	count := 1000
	if testing.Short() {
		count = 100
	}
	for _, class := range []gabor.Class{gabor.Gabor, gabor.DoubleGabor} {
		random := rand.New(rand.NewPCG(1, 2))
		var values []float32
		for range count {
			filter := synthetic(random, class).Render(size)
			peak := max(slices.Max(filter), -slices.Min(filter))
			for _, v := range filter {
				values = append(values, v+0.02*peak*float32(random.NormFloat64()))
			}
		}
		got := map[gabor.Class]int{}
		for _, fit := range fitAll(t, values) {
			got[fit.Class]++
		}
		t.Logf("%d of class %s: %v", count, class, got)
		if got[class] < count*98/100 || class == gabor.Gabor && got[gabor.DoubleGabor] > count/500 {
			t.Error("too many are wrong")
		}
	}
}

func TestFitRecoversCanonicalParameters(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 100 {
		class := []gabor.Class{gabor.Gabor, gabor.DoubleGabor}[i%2]
		p := synthetic(random, class)
		fit := fitAll(t, p.Render(size))[0]
		if diff := cmp.Diff(p.Canonical(), fit.Best().Params, cmpopts.EquateApprox(0.001, 0.005)); diff != "" || !(fit.Best().R2 >= 0.9999) {
			t.Errorf("%s %d, R² %v:\n%s", class, i, fit.Best().R2, diff)
		}
		if fit.Paper != class {
			t.Errorf("%s %d has the paper's label %s", class, i, fit.Paper)
		}
	}
}

// Learned filters have flaws that a second cosine can soak up.
func TestALopsidedGaborIsStillAGabor(t *testing.T) {
	pixels := gabor.Params{A: 1, X: 10, Y: 10, GammaX: 0.5, GammaY: 0.5, KX: 1.5}.Render(size)
	for i, v := range (gabor.Params{A: 0.4, X: 10, Y: 14, GammaX: 0.5, GammaY: 0.3, KX: 1.5}).Render(size) {
		pixels[i] += v
	}
	if fit := fitAll(t, pixels)[0]; fit.Class != gabor.Gabor || fit.Double.R2 <= fit.Gabor.R2 {
		t.Errorf("%+v", fit)
	}
}

func TestAdjustedR2(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	filter := synthetic(random, gabor.DoubleGabor)
	filter.A = 1
	pixels := filter.Render(size)
	var mean float64
	for i := range pixels {
		pixels[i] += 0.01 + 0.1*float32(random.NormFloat64())
		mean += float64(pixels[i]) / (size * size)
	}
	fit := fitAll(t, pixels)[0]
	for params, model := range map[float64]gabor.Model{8: fit.Gabor, 10: fit.Double} {
		var residual, total float64
		for i, v := range model.Render(size) {
			residual, total = residual+math.Pow(float64(pixels[i]-v), 2), total+math.Pow(float64(pixels[i])-mean, 2)
		}
		if want := 1 - residual/(size*size-params)/(total/(size*size-1)); !(math.Abs(model.R2-want) <= 1e-5) {
			t.Errorf("with %v parameters R² = %v, want %v", params, model.R2, want)
		}
	}
}

func TestFiltersWithNoShapeAreNone(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for name, pixel := range map[string]func(i int) float64{
		"zero":     func(int) float64 { return 0 },
		"constant": func(int) float64 { return 0.1 },
		"NaN":      func(i int) float64 { return math.Sqrt(float64(i - 1)) },
		"infinite": func(i int) float64 { return 1 / float64(i) },
		"noise":    func(int) float64 { return 1e37 * random.NormFloat64() },
		"offset":   func(int) float64 { return 1000 + random.NormFloat64() },
	} {
		filter := make([]float32, size*size)
		for i := range filter {
			filter[i] = float32(pixel(i))
		}
		fit := fitAll(t, filter)[0]
		if text := fmt.Append(nil, fit); fit.Class != gabor.None || fit.Paper != gabor.None || bytes.Contains(text, []byte("NaN")) || bytes.Contains(text, []byte("Inf")) {
			t.Errorf("%s: %+v", name, fit)
		}
	}
}

func anyParams(t *rapid.T) gabor.Params {
	draw := func(reach float64) float64 { return rapid.Float64Range(-reach, reach).Draw(t, "") }
	p := gabor.Params{A: draw(2), X: 10 + draw(5), Y: 10 + draw(5), Theta: draw(10), GammaX: draw(1), GammaY: draw(1), KX: draw(3), PhiX: draw(10)}
	if rapid.Bool().Draw(t, "double") {
		p.KY, p.PhiY = draw(3), draw(10)
	}
	return p
}

var alike = cmpopts.EquateApprox(0, 1e-5)

func TestCanonicalKeepsTheFunction(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := anyParams(t)
		c := p.Canonical()
		if !cmp.Equal(p.Render(size), c.Render(size), alike) {
			t.Fatalf("%+v is not %+v", c, p)
		}
		thetaEnd := math.Pi
		if c.KY != 0 {
			thetaEnd /= 2
		}
		if min(c.A, c.GammaX, c.GammaY, c.KX, c.KY, c.Theta) < 0 || c.Theta >= thetaEnd || math.Abs(c.PhiX) > math.Pi || math.Abs(c.PhiY) > math.Pi/2 {
			t.Fatalf("%+v is not canonical", c)
		}
	})
}

func TestADoubleGaborIsTheSumOfTwoGabors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := anyParams(t)
		sum, b := p.Halves(size)
		for i := range sum {
			sum[i] += b[i]
		}
		if !cmp.Equal(sum, p.Render(size), alike) {
			t.Fatal("the halves do not add up")
		}

		p.GammaY = p.GammaX
		a, b := p.Halves(size)
		for sign, half := range map[float64][]float32{1: a, -1: b} {
			g := gabor.Params{
				A: p.A / 2, X: p.X, Y: p.Y, Theta: p.Theta + math.Atan2(sign*p.KY, p.KX), GammaX: p.GammaX, GammaY: p.GammaX,
				KX: math.Hypot(p.KX, p.KY), PhiX: p.PhiX + sign*p.PhiY,
			}
			if !cmp.Equal(half, g.Render(size), alike) {
				t.Fatalf("a half is not the Gabor %+v", g)
			}
		}
	})
}

func TestEnergyOfAPointIsTheSquaredFilter(t *testing.T) {
	filter := gabor.Params{A: 1, X: 2, Y: 3, Theta: 1, GammaX: 0.3, GammaY: 0.2, KX: 1, PhiX: 1}.Render(6)
	point := &patch.Image{Pix: make([]uint16, 11*11), Width: 11, Height: 11}
	point.Pix[5*11+5] = 2
	energy, width, height := gabor.Filters{Size: 6, Values: filter}.Energy(0, point)
	for i, v := range filter {
		filter[i] = 4 * v * v
	}
	if width != 6 || height != 6 || !cmp.Equal(energy, filter, alike) {
		t.Errorf("%dx%d: %v", width, height, energy)
	}
}

func TestVariedSkipsLookAlikesAndCentresTheRest(t *testing.T) {
	var values []float32
	for _, p := range []gabor.Params{{X: 8, Y: 12}, {X: 11, Y: 9, PhiX: 1.5}, {X: 0, Y: 9, Theta: 1.6}, {X: 13, Y: 7, Theta: 0.8}} {
		p.A, p.GammaX, p.GammaY, p.KX = 1, 0.5, 0.4, 1.5
		values = append(values, p.Render(size)...)
	}
	cut, numbers := gabor.Filters{Size: size, Values: values}.Varied(fitAll(t, values), gabor.Gabor, 2, 11)
	want := gabor.Params{A: 1, X: 5, Y: 5, Theta: 0.8, GammaX: 0.5, GammaY: 0.4, KX: 1.5}.Render(11)
	if !slices.Equal(numbers, []int{0, 3}) || !cmp.Equal(cut.At(1), want, alike) {
		t.Errorf("took %v: %v", numbers, cut)
	}
}

func FuzzReadAndFit(f *testing.F) {
	path := filepath.Join(f.TempDir(), "filters.npy")
	if err := (gabor.Filters{Size: 4, Values: gabor.Params{A: 1, X: 1, KX: 2}.Render(4)}).Save(path); err != nil {
		f.Fatal(err)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(file)
	f.Fuzz(func(t *testing.T, file []byte) {
		if filters, err := gabor.Read(bytes.NewReader(file)); err == nil {
			fits, err := filters.Fit(t.Context())
			if text := fmt.Append(nil, fits); err != nil || bytes.Contains(text, []byte("NaN")) || bytes.Contains(text, []byte("Inf")) {
				t.Errorf("%s, error %v", text, err)
			}
		}
	})
}
