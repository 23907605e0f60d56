package gaborreport

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/internal/app/htmlreport"
)

var classes = []gabor.Class{gabor.Gabor, gabor.DoubleGabor, gabor.None}

func colourOf(class gabor.Class) color.Color {
	return map[gabor.Class]color.Color{gabor.Gabor: htmlreport.Colour(0), gabor.DoubleGabor: htmlreport.Colour(1), gabor.None: color.Gray{Y: 140}}[class]
}

// axis is a quantity and the range to show. Values beyond it are shown at its ends.
type axis struct {
	label     string
	low, high float64
	of        func(gabor.Fit) float64
}

func (a axis) value(fit gabor.Fit) float64 { return min(max(a.of(fit), a.low), a.high) }

// roomy is an upper end that leaves room for the last label.
func (a axis) roomy() float64 { return a.high + (a.high-a.low)/14 }

// histogram outlines the counts of both classes.
func histogram(run Run, a axis) *plot.Plot {
	const bins = 18
	p := htmlreport.NewPlot(a.label, "filters")
	for _, class := range classes[:2] {
		steps := make(plotter.XYs, bins+1)
		for i := range steps {
			steps[i].X = a.low + (a.high-a.low)*float64(i)/bins
		}
		for _, i := range run.numbers(class) {
			if v := a.value(run.Fits[i]); !math.IsNaN(v) {
				steps[min(int((v-a.low)/(a.high-a.low)*bins), bins-1)].Y++
			}
		}
		steps[bins].Y = steps[bins-1].Y
		p.Add(&plotter.Line{XYs: steps, StepStyle: plotter.PostStep, LineStyle: draw.LineStyle{Color: colourOf(class), Width: 1.5}})
	}
	p.X.Max, p.Y.Min, p.Y.Max = a.roomy(), 0, max(p.Y.Max, 2)
	return p
}

func scatter(run Run, x, y axis, shown ...gabor.Class) *plot.Plot {
	p := htmlreport.NewPlot(x.label, y.label)
	shapes := map[gabor.Class]draw.GlyphDrawer{gabor.Gabor: draw.RingGlyph{}, gabor.DoubleGabor: draw.CircleGlyph{}, gabor.None: draw.CrossGlyph{}}
	for _, class := range shown {
		marks := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: colourOf(class), Radius: 2, Shape: shapes[class]}}
		for _, i := range run.numbers(class) {
			marks.XYs = append(marks.XYs, plotter.XY{X: x.value(run.Fits[i]), Y: y.value(run.Fits[i])})
		}
		p.Add(marks)
	}
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = x.low, x.roomy(), y.low, y.high
	return p
}

func goodnessOfFit(run Run, lowest float64) *plot.Plot {
	p := scatter(run,
		axis{"double-Gabor R²", lowest, 1, func(f gabor.Fit) float64 { return f.Double.R2 }},
		axis{"Gabor R²", lowest, 1, func(f gabor.Fit) float64 { return f.Gabor.R2 }}, classes...)
	dashed := draw.LineStyle{Color: color.Gray{Y: 90}, Width: 0.7, Dashes: []vg.Length{3, 3}}
	p.Add(&plotter.Line{XYs: plotter.XYs{{X: lowest, Y: lowest}, {X: 1, Y: 1}}, LineStyle: dashed},
		&plotter.Line{XYs: plotter.XYs{{X: gabor.PaperR2, Y: lowest}, {X: gabor.PaperR2, Y: 1}}, LineStyle: dashed})
	return p
}

func centres(run Run) *plot.Plot {
	last := float64(run.Filters.Size - 1)
	p := scatter(run,
		axis{"x0", -1, last + 1, func(f gabor.Fit) float64 { return f.Best().X }},
		axis{"y0", -1, last + 1, func(f gabor.Fit) float64 { return f.Best().Y }}, classes[:2]...)
	p.Y.Scale = plot.InvertedScale{Normalizer: p.Y.Scale}
	return p
}

func spreads(run Run) *plot.Plot {
	return scatter(run,
		axis{"nx", 0, 2, func(f gabor.Fit) float64 { nx, _ := shape(f).Spread(); return nx }},
		axis{"ny", 0, 2, func(f gabor.Fit) float64 { _, ny := shape(f).Spread(); return ny }}, classes[:2]...)
}

func shape(f gabor.Fit) gabor.Params { return fasterFirst(f.Best().Params) }

var (
	gammaX    = axis{"γx", 0, 1.8, func(f gabor.Fit) float64 { return shape(f).GammaX }}
	gammaY    = axis{"γy", 0, 1.8, func(f gabor.Fit) float64 { return shape(f).GammaY }}
	frequency = axis{"kx", 0, 4.5, func(f gabor.Fit) float64 { return shape(f).KX }}

	parameters = []axis{
		gammaX, gammaY, frequency,
		{"ky", 0, 4.5, ofDoubles(func(f gabor.Fit) float64 { return shape(f).KY })},
		{"θ", 0, math.Pi, func(f gabor.Fit) float64 { return f.Best().Theta }},
		{"φx", -math.Pi, math.Pi, func(f gabor.Fit) float64 { return f.Best().PhiX }},
		{"φy", -math.Pi / 2, math.Pi / 2, ofDoubles(func(f gabor.Fit) float64 { return f.Double.PhiY })},
	}
)

// ofDoubles is for a quantity that a Gabor lacks.
func ofDoubles(quantity func(gabor.Fit) float64) func(gabor.Fit) float64 {
	return func(f gabor.Fit) float64 {
		if f.Class != gabor.DoubleGabor {
			return math.NaN()
		}
		return quantity(f)
	}
}
