package bench

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/filters/patch"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

const (
	claimTile   = 128 // a texture's side; its left half trains and its right half tests
	claimSide   = 30  // a sample's side, which gives 16x16 energies
	claimSample = 4200
)

func claimCut(m *patch.Image, x, y, side int) []float64 {
	var values []float64
	for i := range side * side {
		values = append(values, float64(m.Pix[(y+i/side)*m.Width+x+i%side]))
	}
	return values
}

// claimTextures returns each photograph's two most even tiles that are not smooth: those
// whose 16x16 blocks differ least in mean and in contrast.
func claimTextures(b *testing.B) (textures []*patch.Image) {
	for _, photo := range gaborPhotos(b) {
		var tiles []*patch.Image
		unevenness := map[*patch.Image]float64{}
		for i := range photo.Width / claimTile * (photo.Height / claimTile) {
			tile, err := photo.Crop(i%(photo.Width/claimTile)*claimTile, i/(photo.Width/claimTile)*claimTile, claimTile, claimTile)
			must(b, err)
			var means, spreads [64]float64
			for j := range means {
				means[j], spreads[j] = stat.MeanStdDev(claimCut(tile, j%8*16, j/8*16, 16), nil)
			}
			if spread := stat.Mean(spreads[:], nil); spread > 0.1*stat.Mean(means[:], nil) {
				tiles, unevenness[tile] = append(tiles, tile), (stat.StdDev(means[:], nil)+stat.StdDev(spreads[:], nil))/spread
			}
		}
		slices.SortStableFunc(tiles, func(x, y *patch.Image) int { return cmp.Compare(unevenness[x], unevenness[y]) })
		textures = append(textures, tiles[:min(2, len(tiles))]...)
	}
	return textures
}

// claimStandard removes brightness and contrast, which would give the answer away.
func claimStandard(values []float64) []float64 {
	mean, spread := stat.MeanStdDev(values, nil)
	floats.AddConst(-mean, values)
	floats.Scale(1/spread, values)
	return values
}

// claimDraw returns a sample of class i. For edges, class 1 is two textures that meet
// along a line through the middle, with a step of 1 to 4 standard deviations.
func claimDraw(textures []*patch.Image, edges bool, class, half int, random *rand.Rand) []float64 {
	from := func(m *patch.Image) []float64 {
		return claimStandard(claimCut(m, half*claimTile/2+random.IntN(claimTile/2-claimSide+1), random.IntN(claimTile-claimSide+1), claimSide))
	}
	if !edges {
		return from(textures[class])
	}
	sample := from(textures[random.IntN(len(textures))])
	if class == 1 {
		other, step := from(textures[random.IntN(len(textures))]), 1+3*random.Float64()
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		for i := range sample {
			share := min(max(0.5+(float64(i%claimSide)-15)*cos+(float64(i/claimSide)-15)*sin, 0), 1)
			sample[i] += share * (other[i] + step - sample[i])
		}
	}
	return claimStandard(sample)
}

// claimFeatures returns each filter's log energy at the middle, and over 16x16 pixels.
func claimFeatures(filters gabor.Filters, sample []float64) [2][]float64 {
	m := &patch.Image{Width: claimSide, Height: claimSide}
	for _, v := range sample {
		m.Pix = append(m.Pix, uint16(32768+1000*v))
	}
	var features [2][]float64
	for i := range filters.Len() {
		energy, width, _ := filters.Energy(i, m)
		floor := 100 * vec.Dot(filters.At(i), filters.At(i)) // a response of a hundredth of the contrast
		for j, e := range []float32{energy[width/2*width+width/2], vec.Sum(energy) / float32(len(energy))} {
			features[j] = append(features[j], math.Log(float64(e+floor)))
		}
	}
	return features
}

// claimAccuracy trains and tests a linear discriminant. Sample i has class i%classes.
func claimAccuracy(b *testing.B, train, test mat.Matrix, classes int) float64 {
	count, width := train.Dims()
	means, within := mat.NewDense(classes, width, nil), mat.NewDense(count, width, nil)
	for i := range count {
		floats.AddScaled(means.RawRowView(i%classes), float64(classes)/float64(count), mat.Row(nil, i, train))
	}
	within.Apply(func(i, j int, v float64) float64 { return v - means.At(i%classes, j) }, train)
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, within, nil)
	var weights, scores, offsets mat.Dense
	must(b, weights.Solve(&covariance, means.T()))
	scores.Mul(test, &weights)
	offsets.Mul(means, &weights)
	scores.Apply(func(_, j int, v float64) float64 { return v - offsets.At(j, j)/2 }, &scores)
	var right float64
	for i := range count {
		if floats.MaxIdx(scores.RawRowView(i)) == i%classes {
			right++
		}
	}
	return 100 * right / float64(count)
}

// claimFilters returns 16 Gabors and then the shipped bank's 8 double-Gabors, all with
// a mean of 0. The first 8 Gabors are the shipped bank's.
func claimFilters(b *testing.B) gabor.Filters {
	filters, err := gabor.Load("testdata/gabors16.npy")
	must(b, err)
	shipped, err := gabor.Load("../filters/texture/shipped.npy")
	must(b, err)
	half := len(shipped.Values) / 2
	if !slices.Equal(filters.Values[:half], shipped.Values[:half]) {
		b.Fatal("gabors16.npy and the shipped bank are from different runs")
	}
	filters.Values = append(filters.Values, shipped.Values[half:]...)
	for i := range filters.Len() {
		filter := filters.At(i)
		vec.Affine(filter, filter, 1, -vec.Sum(filter)/float32(len(filter)))
	}
	return filters
}

// BenchmarkTextureClaim measures the paper's closing claim: the per cent of unseen
// samples that a linear classifier gets right from each set of filters. Each
// iteration is a new draw; the log gives the mean and standard deviation.
func BenchmarkTextureClaim(b *testing.B) {
	textures, filters := claimTextures(b), claimFilters(b)
	sets := []struct {
		name    string
		columns [2][2]int
	}{
		{"8 Gabors", [2][2]int{{0, 4}, {4, 8}}}, {"8 double-Gabors", [2][2]int{{16, 20}, {20, 24}}},
		{"16 Gabors", [2][2]int{{0, 8}, {8, 16}}}, {"8 of each", [2][2]int{{0, 8}, {16, 24}}},
	}
	for _, task := range []string{"edges", "textures"} {
		b.Run(task, func(b *testing.B) {
			classes, random := map[string]int{"edges": 2, "textures": len(textures)}[task], rand.New(rand.NewPCG(1, 1))
			var results [4][2][]float64
			for b.Loop() {
				var features [2][2][]float64 // by pooling and half
				for i := range 2 * (claimSample / classes * classes) {
					for pooled, row := range claimFeatures(filters, claimDraw(textures, task == "edges", i/2%classes, i%2, random)) {
						features[pooled][i%2] = append(features[pooled][i%2], row...)
					}
				}
				for i, set := range sets {
					for pooled, halves := range features {
						train, test := claimColumns(halves[0], filters.Len(), set.columns), claimColumns(halves[1], filters.Len(), set.columns)
						results[i][pooled] = append(results[i][pooled], claimAccuracy(b, train, test, classes))
					}
				}
			}
			for i, set := range sets {
				point, pooled := results[i][0], results[i][1]
				b.Logf("%d classes, %s: at a point %.1f ± %.1f, pooled %.1f ± %.1f", classes, set.name,
					stat.Mean(point, nil), stat.StdDev(point, nil), stat.Mean(pooled, nil), stat.StdDev(pooled, nil))
			}
		})
	}
}

// claimColumns joins two ranges of a table's columns.
func claimColumns(values []float64, width int, ranges [2][2]int) mat.Matrix {
	rows := len(values) / width
	table := mat.NewDense(rows, width, values)
	var joined mat.Dense
	joined.Augment(table.Slice(0, rows, ranges[0][0], ranges[0][1]), table.Slice(0, rows, ranges[1][0], ranges[1][1]))
	return &joined
}
