package texture_test

import (
	"encoding/json"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/filters/texture"
	"github.com/kinesix/kinesix/picture"
)

func noise(width, height int) *picture.Frame {
	var frame picture.Frame
	frame.Reset(width, height)
	_, _ = rand.NewChaCha8([32]byte{}).Read(frame.Pix) // it never fails
	return &frame
}

// unitFilters are random, with a mean of 0 and a norm of 1.
func unitFilters(size int) gabor.Filters {
	f, random := gabor.Filters{Size: size}, rand.New(rand.NewPCG(1, 1))
	for range 3 {
		half := size * size / 2
		filter := make([]float32, size*size)
		for i, at := range random.Perm(size * size)[:2*half] {
			filter[at] = float32(float64(1-i%2*2) / math.Sqrt(float64(2*half)))
		}
		f.Values = append(f.Values, filter...)
	}
	return f
}

func mustBank(t testing.TB, f gabor.Filters) *texture.Bank {
	t.Helper()
	bank, err := texture.New("test", f)
	if err != nil {
		t.Fatal(err)
	}
	return bank
}

func energies(bank *texture.Bank, frame *picture.Frame, x, y float32) []float32 {
	out := make([]float32, bank.Len())
	texture.NewExtractor(bank).Energies(out, frame, x, y)
	return out
}

// Every way of storing one picture must give the energies of the definition.
func TestEnergiesFollowThePictureAsShown(t *testing.T) {
	const width, height = 500, texture.Side
	small := noise(width, height)
	for _, size := range []int{8, 15, 21} {
		filters := unitFilters(size)
		bank := mustBank(t, filters)
		extractor, got := texture.NewExtractor(bank), make([]float32, bank.Len())
		for i, stretch := range []image.Point{{1, 1}, {2, 2}, {1, 1}, {3, 1}, {1, 1}, {1, 2}, {1, 1}, {1, 1}} {
			frame := stretched(small, stretch)
			frame.Orientation, small.Orientation = picture.Orientation((i+size)%8), picture.Orientation((i+size)%8)
			columns, rows := small.Size()
			upright := image.NewRGBA(image.Rect(0, 0, columns, rows))
			small.Upright(upright)
			for _, at := range []image.Point{{0, 0}, {columns - 1, rows - 1}, {3, rows - 2}, {columns - 9, 1}, {211, 97}} {
				scale := float32(stretch.Y)
				extractor.Energies(got, frame, (float32(at.X)+0.3)*scale, (float32(at.Y)+0.3)*scale)
				for k, energy := range got {
					if want := byDefinition(filters.At(k), size, upright, at); !(math.Abs(float64(energy)-want) <= 1e-4*want+1e-6) {
						t.Fatalf("size %d, stretch %v, orientation %d, at %v: energy %g, want %g", size, stretch, frame.Orientation, at, energy, want)
					}
				}
			}
		}
	}
}

// stretched repeats each pixel, and sets the aspect that shows the same picture.
func stretched(src *picture.Frame, by image.Point) *picture.Frame {
	frame := &picture.Frame{Width: src.Width * by.X, Height: src.Height * by.Y, PixelAspect: float64(by.Y) / float64(by.X)}
	for y := range frame.Height {
		for x := range frame.Width {
			frame.Pix = append(frame.Pix, src.Pix[3*(y/by.Y*src.Width+x/by.X):][:3]...)
		}
	}
	return frame
}

func byDefinition(filter []float32, size int, upright *image.RGBA, at image.Point) float64 {
	var sum float64
	for i, weight := range filter {
		x, y := at.X-size/2+i%size, at.Y-size/2+i/size
		c := upright.RGBAAt(min(max(x, 0), upright.Rect.Dx()-1), min(max(y, 0), upright.Rect.Dy()-1))
		sum += float64(weight) * (0.299*float64(c.R) + 0.587*float64(c.G) + 0.114*float64(c.B)) / 255
	}
	return sum * sum
}

func TestEnergyHardlyDependsOnResolution(t *testing.T) {
	bank := mustBank(t, gabor.Filters{Size: 15, Values: gabor.Params{A: 1, X: 7, Y: 7, GammaX: 0.3, GammaY: 0.3, KX: 0.7}.Render(15)})
	at := func(height int) float32 {
		frame := noise(height*4/3, height)
		scale := float64(height) / texture.Side
		for i := range frame.Pix {
			frame.Pix[i] = byte(128 + 100*math.Cos(0.7*((float64(i/3%frame.Width)+0.5)/scale-100.5)))
		}
		return energies(bank, frame, float32(100.5*scale), 50)[0]
	}
	for _, height := range []int{360, 720, 1080} {
		if ratio := at(height) / at(texture.Side); !(ratio >= 0.8 && ratio <= 1.05) {
			t.Errorf("at %d rows the energy is %.2f of that at 480", height, ratio)
		}
	}
}

func TestAFlatPictureOfAnyShapeHasNoEnergy(t *testing.T) {
	bank := texture.Shipped()
	extractor, got := texture.NewExtractor(bank), make([]float32, bank.Len())
	rapid.Check(t, func(t *rapid.T) {
		var frame picture.Frame
		frame.Reset(rapid.IntRange(1, 1500).Draw(t, "width"), rapid.IntRange(1, 700).Draw(t, "height"))
		frame.Pix = slices.Clip(slices.Repeat([]byte{40, 200, 90}, len(frame.Pix)/3))
		frame.Orientation = picture.Orientation(rapid.IntRange(0, 7).Draw(t, "orientation"))
		frame.PixelAspect = rapid.SampledFrom([]float64{0, 0.3, 1.09, 4}).Draw(t, "aspect")
		width, height := frame.Size()
		extractor.Energies(got, &frame, rapid.Float32Range(-2, float32(width+2)).Draw(t, "x"), rapid.Float32Range(-2, float32(height+2)).Draw(t, "y"))
		if slices.Max(got) != 0 {
			t.Fatal(got)
		}
	})
}

func TestEnergiesAllocateNothing(t *testing.T) {
	frame, extractor, dst := noise(320, 240), texture.NewExtractor(texture.Shipped()), make([]float32, 16)
	if n := testing.AllocsPerRun(10, func() { extractor.Energies(dst, frame, 5, 200) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestTheShippedBankHasBothKinds(t *testing.T) {
	filters, err := gabor.Load("shipped.npy")
	if err != nil {
		t.Fatal(err)
	}
	fits, err := filters.Fit(t.Context())
	if err != nil || len(fits) != 16 {
		t.Fatal(len(fits), err)
	}
	for i, fit := range fits {
		if want := []gabor.Class{gabor.Gabor, gabor.DoubleGabor}[i/8]; fit.Class != want {
			t.Errorf("filter %d is %s, want %s", i, fit.Class, want)
		}
	}
}

func TestIDFollowsContentThroughFilesAndJSON(t *testing.T) {
	filters, path := unitFilters(9), filepath.Join(t.TempDir(), "test.npy")
	if err := filters.Save(path); err != nil {
		t.Fatal(err)
	}
	loaded, err := texture.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	var passed *texture.Bank
	if text, err := json.Marshal(loaded); err != nil || json.Unmarshal(text, &passed) != nil {
		t.Fatalf("%s: %v", text, err)
	}
	frame, bank := noise(64, 48), mustBank(t, filters)
	if passed.ID() != bank.ID() || !slices.Equal(energies(passed, frame, 9, 9), energies(bank, frame, 9, 9)) {
		t.Errorf("%s came back as %s", bank.ID(), passed.ID())
	}
	if filters.Values[5]++; mustBank(t, filters).ID() == bank.ID() {
		t.Error("other filters have the same ID")
	}
}

func TestUnusableFiltersAreRefused(t *testing.T) {
	with := func(v float64) gabor.Filters { f := unitFilters(4); f.Values[17] = float32(v); return f }
	for _, c := range []struct {
		want    string
		filters gabor.Filters
	}{
		{"filter 0 is constant", gabor.Filters{Size: 4, Values: slices.Repeat([]float32{0.1}, 16)}},
		{"filter 1 is", with(math.NaN())},
		{"filter 1 is", with(math.Inf(1))},
		{"65x65", unitFilters(65)},
		{"0x0", gabor.Filters{}},
		{"15 values", gabor.Filters{Size: 4, Values: make([]float32, 15)}},
		{"513 filters", gabor.Filters{Size: 4, Values: make([]float32, 513*16)}},
	} {
		if _, err := texture.New("bad", c.filters); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error = %v, want %q", err, c.want)
		}
	}
}

func BenchmarkEnergies(b *testing.B) {
	for _, size := range []image.Point{{640, 480}, {1280, 720}, {1920, 1080}, {3840, 2160}} {
		b.Run(fmt.Sprint(size.Y), func(b *testing.B) {
			frame, extractor, dst := noise(size.X, size.Y), texture.NewExtractor(texture.Shipped()), make([]float32, 16)
			for i := 0; b.Loop(); i++ {
				extractor.Energies(dst, frame, float32(i*97%size.X), float32(i*61%size.Y))
			}
		})
	}
}
