package gaborreport

import (
	"image"
	"image/color"
	"math"
	"slices"

	"golang.org/x/image/draw"

	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/filters/patch"
)

func grey(values []float32, width int, shade func(v float64) float64) *image.Gray {
	img := image.NewGray(image.Rect(0, 0, width, len(values)/width))
	for i, v := range values {
		if level := shade(float64(v)); level > 0 { // not NaN
			img.Pix[i] = uint8(math.Round(255 * min(level, 1)))
		}
	}
	return img
}

// tile shows a filter with zero as middle grey, and its own peak as black or white.
func tile(filter []float32, size int) *image.Gray {
	peak := float64(max(slices.Max(filter), -slices.Min(filter), math.SmallestNonzeroFloat32))
	return grey(filter, size, func(v float64) float64 { return (1 + v/peak) / 2 })
}

// bright shows values with all but the highest half per cent in range.
func bright(values []float32, width int, exponent float64) *image.Gray {
	var sample []float32
	for i := 0; i < len(values); i += 1 + len(values)/50_000 {
		sample = append(sample, values[i])
	}
	slices.Sort(sample)
	white := float64(sample[len(sample)*995/1000])
	return grey(values, width, func(v float64) float64 { return math.Pow(v/white, exponent) })
}

// sheet lays out pictures of one size in rows, on white.
func sheet(pictures []*image.Gray, columns, gap int) *image.Gray {
	pitch := pictures[0].Rect.Size().Add(image.Pt(gap, gap))
	out := image.NewGray(image.Rect(0, 0, columns*pitch.X-gap, (len(pictures)+columns-1)/columns*pitch.Y-gap))
	draw.Draw(out, out.Rect, image.NewUniform(color.White), image.Point{}, draw.Src)
	for i, p := range pictures {
		draw.Copy(out, image.Pt(i%columns*pitch.X, i/columns*pitch.Y), p, p.Rect, draw.Src, nil)
	}
	return out
}

// EnergySheet draws the paper's figure 15: the picture, and then its energy under each
// of the filters, which is shown three times enlarged in the corner.
func EnergySheet(m *patch.Image, filters gabor.Filters) *image.Gray {
	panels := []*image.Gray{bright(m.Values(), m.Width, 1/2.2)}
	for i := range filters.Len() {
		energy, width, _ := filters.Energy(i, m)
		panel, shown := image.NewGray(panels[0].Rect), bright(energy, width, 1)
		draw.Copy(panel, image.Pt(filters.Size/2, filters.Size/2), shown, shown.Rect, draw.Src, nil)
		inset, zoom := tile(filters.At(i), filters.Size), min(3, min(m.Width, m.Height)/3/filters.Size)
		draw.NearestNeighbor.Scale(panel, image.Rectangle{Max: inset.Rect.Max.Mul(zoom)}, inset, inset.Rect, draw.Src, nil)
		panels = append(panels, panel)
	}
	return sheet(panels, max(min(3, len(panels)), int(math.Ceil(math.Sqrt(float64(len(panels)))))), 4)
}

// Pair returns the numbers of the Gabor and the double-Gabor filter that figure 15
// would compare: the clearest double-Gabor, after the Gabor most like one of its
// modulations. It gives fewer if a class is empty, but at least one.
func Pair(fits []gabor.Fit, size int) []int {
	best := func(class gabor.Class, merit func(gabor.Fit) float64) (number []int) {
		score := func(f gabor.Fit) float64 {
			middle := float64(size-1) / 2
			offCentre := max(math.Abs(f.Best().X-middle), math.Abs(f.Best().Y-middle))
			return merit(f) - max(0, offCentre-middle/2) // one at the edge is cut short
		}
		for i, fit := range fits {
			if fit.Class == class && (number == nil || score(fit) > score(fits[number[0]])) {
				number = []int{i}
			}
		}
		return number
	}
	double := best(gabor.DoubleGabor, func(f gabor.Fit) float64 { return 3*f.Double.R2 - f.Gabor.R2 })
	pair := append(best(gabor.Gabor, func(f gabor.Fit) float64 {
		if double == nil {
			return f.Gabor.R2
		}
		d, g := fasterFirst(fits[double[0]].Double.Params), f.Gabor
		return 5*g.R2 - math.Abs(math.Sin(d.Theta-g.Theta)) - math.Abs(d.KX-g.KX)/math.Pi
	}), double...)
	if pair == nil {
		return []int{0}
	}
	return pair
}

// fasterFirst names a double-Gabor's axes so that x' has the faster modulation, as in
// a Gabor. Its phases are then no longer those of the function.
func fasterFirst(p gabor.Params) gabor.Params {
	if p.KY > p.KX {
		p.Theta, p.GammaX, p.GammaY, p.KX, p.KY = p.Theta+math.Pi/2, p.GammaY, p.GammaX, p.KY, p.KX
	}
	return p
}
