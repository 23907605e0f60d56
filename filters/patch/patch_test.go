package patch_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/filters/patch"
)

func noise(width, height, levels int, seed uint64) *patch.Image {
	m, random := &patch.Image{Width: width, Height: height}, rand.New(rand.NewPCG(seed, 0))
	for range width * height {
		m.Pix = append(m.Pix, uint16(random.IntN(levels)))
	}
	return m
}

// centre is equation 2.1.
func centre(pixels []float32, size int) (x, y float64) {
	var sum float64
	middle := float64(size-1) / 2
	for i, v := range pixels {
		sum, x, y = sum+float64(v), x+float64(v)*(float64(i%size)-middle), y+float64(v)*(float64(i/size)-middle)
	}
	return x / sum, y / sum
}

func cut(m *patch.Image, x, y, size int) []float32 {
	part, _ := m.Crop(x, y, size, size)
	return part.Values()
}

func TestPositionsAreThoseOfTheDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, radius := rapid.IntRange(2, 9).Draw(t, "size"), rapid.SampledFrom([]float64{0.0501, 0.3001, math.Inf(1)}).Draw(t, "radius")
		m := noise(rapid.IntRange(1, 30).Draw(t, "width"), rapid.IntRange(1, 30).Draw(t, "height"),
			rapid.SampledFrom([]int{1, 2, 1 << 16}).Draw(t, "levels"), rapid.Uint64().Draw(t, "seed"))
		var got, want []image.Point
		for x, y := range m.Positions(size, radius) {
			got = append(got, image.Pt(x, y))
		}
		for y := range m.Height - size + 1 {
			for x := range m.Width - size + 1 {
				if pixels := cut(m, x, y, size); slices.Min(pixels) < slices.Max(pixels) && math.Hypot(centre(pixels, size)) < radius {
					want = append(want, image.Pt(x, y))
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

const size = 5

func chosen(t *testing.T, options patch.Options, images ...*patch.Image) (patches [][]float32, found int) {
	t.Helper()
	options.Size = size
	set, err := patch.Choose(t.Context(), images, options)
	if err != nil {
		t.Fatal(err)
	}
	count, pixels := set.Dims()
	all := make([]float32, count*pixels)
	set.Block(all[:7*pixels], 0)
	set.Block(all[7*pixels:], 7)
	return slices.Collect(slices.Chunk(all, pixels)), set.Found
}

func TestTurnsGiveEightDifferentCentredPatches(t *testing.T) {
	patches, found := chosen(t, patch.Options{Turns: true}, noise(150, 150, 1<<16, 1))
	for _, p := range patches {
		if off := math.Hypot(centre(p, size)); !(off < 0.05) {
			t.Fatalf("a patch is %v off centre", off)
		}
	}
	slices.SortFunc(patches, slices.Compare)
	if different := len(slices.CompactFunc(patches, slices.Equal)); different != 8*found {
		t.Errorf("%d different patches from %d", different, found)
	}
}

func TestRandomPatchesAreUprightSeededAndFromAllPictures(t *testing.T) {
	images, source := []*patch.Image{noise(44, 44, 999, 1), noise(124, 44, 999, 2)}, map[string]int{}
	for i, m := range images {
		for x, y := range m.Positions(size, math.Inf(1)) {
			source[fmt.Sprint(cut(m, x, y, size))] = i + 1
		}
	}
	patches, found := chosen(t, patch.Options{Choice: patch.Random, Count: 2000}, images...)
	var counts [3]int
	for _, p := range patches[:1000] {
		counts[source[fmt.Sprint(p)]]++
	}
	if found != 6400 || len(patches) != 2000 || counts[0] > 0 || counts[1] < 200 || counts[1] > 300 {
		t.Errorf("%d of %d patches; the first half come from (nowhere, small, large) = %v", len(patches), found, counts)
	}
	for seed, same := range []bool{true, false} {
		again, _ := chosen(t, patch.Options{Choice: patch.Random, Count: 2000, Seed: uint64(seed)}, images...)
		if slices.EqualFunc(patches, again, slices.Equal) != same {
			t.Errorf("seed %d: same = %t", seed, !same)
		}
	}
}

func TestNoTranslationCentresATorusPatchBetter(t *testing.T) {
	patches, _ := chosen(t, patch.Options{Choice: patch.Torus}, noise(30, 30, 1<<16, 1))
	moved := make([]float32, size*size)
	for _, p := range patches {
		for shift := range size * size {
			for i := range moved {
				moved[i] = p[(i/size+shift/size)%size*size+(i+shift)%size]
			}
			if math.Hypot(centre(moved, size)) < math.Hypot(centre(p, size))-1e-12 {
				t.Fatalf("shift %d is better for %v", shift, p)
			}
		}
	}
}

func TestTooFewPatchesAreCounted(t *testing.T) {
	_, err := patch.Choose(t.Context(), []*patch.Image{noise(30, 25, 9, 1)}, patch.Options{Choice: patch.Random})
	if err == nil || !strings.HasPrefix(err.Error(), "found 50 ") {
		t.Errorf("error = %v", err)
	}
}

func TestBlurIsMATLABsGaussian(t *testing.T) {
	m := &patch.Image{Pix: make([]uint16, 25), Width: 5, Height: 5}
	m.Pix[12] = 10000
	if got, want := cut(m.Blurred(), 1, 1, 3), []float32{113, 838, 113, 838, 6193, 838, 113, 838, 113}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestIntensitiesAreLinear(t *testing.T) {
	at := image.Rect(3, 4, 4, 5)
	shallow, deep, green := image.NewGray(at), image.NewGray16(at), image.NewRGBA(at)
	shallow.Set(3, 4, color.Gray{Y: 128})
	deep.Set(3, 4, color.Gray{Y: 128})
	green.Set(3, 4, color.RGBA{G: 255, A: 255})
	for _, c := range []struct {
		src      image.Image
		transfer patch.Transfer
		want     uint16
	}{{shallow, patch.ByDepth, 14146}, {shallow, patch.Linear, 32896}, {deep, patch.ByDepth, 32896}, {deep, patch.SRGB, 14146}, {green, patch.ByDepth, 46871}} {
		if got := patch.FromImage(c.src, c.transfer).Pix[0]; got != c.want {
			t.Errorf("%T as %s is %d, want %d", c.src, c.transfer, got, c.want)
		}
	}
}

func TestVanHaterenIsBigEndianAndOfOneSize(t *testing.T) {
	file := make([]byte, 2*1536*1024+1)
	file[2*1536], file[2*1536+1] = 1, 2
	if m, err := patch.ReadVanHateren(bytes.NewReader(file[:len(file)-1])); err != nil || m.Pix[m.Width] != 258 {
		t.Errorf("error = %v", err)
	}
	for _, length := range []int{0, len(file) - 2, len(file)} {
		if _, err := patch.ReadVanHateren(bytes.NewReader(file[:length])); err == nil {
			t.Errorf("%d bytes were accepted", length)
		}
	}
}

func ExampleImage_Positions() {
	spot := &patch.Image{Pix: make([]uint16, 40*30), Width: 40, Height: 30}
	spot.Pix[12*40+25] = 1000
	for x, y := range spot.Positions(21, 0.05) {
		fmt.Println("the centred patch starts at", x, y)
	}
	// Output: the centred patch starts at 15 2
}
