// Package gaborreport draws the double-Gabor paper's figures from a user's filters.
package gaborreport

import (
	"fmt"
	"image"
	"io"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"

	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/filters/patch"
	"github.com/kinesix/kinesix/internal/app/htmlreport"
)

// Run is one set of filters, with a fit for each.
type Run struct {
	Name    string
	Filters gabor.Filters
	Fits    []gabor.Fit
}

// numbers lists the filters that are in any of the classes.
func (r Run) numbers(among ...gabor.Class) (numbers []int) {
	for i, fit := range r.Fits {
		if slices.Contains(among, fit.Class) {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// Widths in CSS pixels.
const (
	whole   = 1120
	half    = 540
	quarter = 270
)

// page gathers the sections.
type page struct {
	htmlreport.Page
	runs []Run
}

// Write writes one HTML page that sets the runs side by side. With a picture, which
// may be nil, it also shows two of the first run's filters at work.
func Write(w io.Writer, runs []Run, picture *patch.Image) error {
	p := &page{runs: runs, Page: htmlreport.Page{
		Title: "Gabor and double-Gabor filters: " + runs[0].Name,
		Intro: "Figure numbers are those of the paper, “Double-Gabor Filters Are Independent Components of Small Translation-Invariant Image Patches”. " +
			"In every chart, Gabors are blue, double-Gabors orange and the rest grey; a value beyond an axis is shown at its end.",
	}}
	p.summary()
	p.mosaics()
	p.section("Parameters", "Figures 8, 11 and 12. A smaller γ is a wider envelope, and k is in radians per pixel. For γ and k, a double-Gabor's x is the axis of its faster modulation.")
	for _, a := range parameters {
		p.plots(quarter, 190, func(run Run) *plot.Plot { return histogram(run, a) })
	}
	p.section("Goodness of fit", "Figure 10, whole and enlarged. The paper calls every filter below the diagonal and right of 0.98 a double-Gabor.")
	for _, lowest := range []float64{0, 0.9} {
		p.plots(quarter, quarter, func(run Run) *plot.Plot { return goodnessOfFit(run, lowest) })
	}
	p.section("Centres", "Figure 13. The filters should cover the patch evenly.")
	p.plots(400, 400, centres)
	p.section("Width and length in wavelengths", "Figure 16, without its recordings from cortex and without its scaling by one half: nx = kx/2πγx and ny = kx/2πγy.")
	p.plots(400, 400, spreads)
	p.examples(runs[0], picture)
	return p.Write(w)
}

func (p *page) section(title, text string, tables ...htmlreport.Table) {
	p.Sections = append(p.Sections, htmlreport.Section{Title: title, Text: text, Tables: tables})
}

func (p *page) add(figure htmlreport.Figure) {
	last := &p.Sections[len(p.Sections)-1]
	last.Figures = append(last.Figures, figure)
}

func (p *page) plots(width, height int, chart func(Run) *plot.Plot) {
	for _, run := range p.runs {
		p.add(htmlreport.Plot(run.Name, chart(run), width, height))
	}
}

func (p *page) summary() {
	table := htmlreport.Table{
		Header: []string{"", "Gabor", "double-Gabor", "neither", "Gabor, paper's rule", "double-Gabor, paper's rule", "median R²", "median γx", "median γy", "median kx"},
		Notes: []string{
			"A double-Gabor must fit clearly better than a Gabor, and either leave mere noise or reverse its sign along both axes. Neither means an R² under 0.8.",
			"The paper's rule takes the better fit, if its R² is above 0.98. It gave the paper 250 Gabors and 144 double-Gabors from centred patches, and 404 Gabors from random ones.",
			"R² is adjusted, and that of the better fit. The medians of γ and k are those of the Gabors.",
		},
	}
	for _, run := range p.runs {
		row, byPaper := []string{run.Name}, map[gabor.Class]int{}
		for _, class := range classes {
			row = append(row, strconv.Itoa(len(run.numbers(class))))
		}
		for _, fit := range run.Fits {
			byPaper[fit.Paper]++
		}
		row = append(row, strconv.Itoa(byPaper[gabor.Gabor]), strconv.Itoa(byPaper[gabor.DoubleGabor]),
			run.median(func(f gabor.Fit) float64 { return max(f.Gabor.R2, f.Double.R2) }, classes...))
		for _, a := range []axis{gammaX, gammaY, frequency} {
			row = append(row, run.median(a.of, gabor.Gabor))
		}
		table.Rows = append(table.Rows, row)
	}
	p.section("Counts", "", table)
}

func (r Run) median(quantity func(gabor.Fit) float64, among ...gabor.Class) string {
	var values []float64
	for _, i := range r.numbers(among...) {
		values = append(values, quantity(r.Fits[i]))
	}
	if len(values) == 0 {
		return "–"
	}
	slices.Sort(values)
	return fmt.Sprintf("%.3f", values[len(values)/2])
}

func (p *page) mosaics() {
	width := whole
	if len(p.runs) > 1 {
		width = half
	}
	titles := map[gabor.Class]string{gabor.Gabor: "Gabor filters", gabor.DoubleGabor: "Double-Gabor filters", gabor.None: "Other filters"}
	for _, class := range classes {
		p.section(titles[class], "Figures 4 to 7. Each filter is scaled to its own peak, and they are in the order of the file.")
		for _, run := range p.runs {
			size := run.Filters.Size
			zoom := int(math.Ceil(40 / float64(size)))
			var tiles []*image.Gray
			for _, i := range run.numbers(class) {
				tiles = append(tiles, tile(run.Filters.At(i), size))
			}
			caption, mosaic := fmt.Sprintf("%s: %d", run.Name, len(tiles)), image.NewGray(image.Rect(0, 0, width/zoom, 1))
			if len(tiles) > 0 {
				mosaic = sheet(tiles, max(1, width/zoom/(size+1)), 1)
			}
			p.add(htmlreport.Image(caption, mosaic, zoom*mosaic.Rect.Dx()))
		}
	}
}

func (p *page) examples(run Run, picture *patch.Image) {
	size := run.Filters.Size
	pair := Pair(run.Fits, size)
	if i := pair[len(pair)-1]; run.Fits[i].Class == gabor.DoubleGabor {
		p.section("A double-Gabor is the sum of two Gabors", "Figure 14.")
		model := run.Fits[i].Double
		a, b := model.Halves(size)
		captions := []string{fmt.Sprintf("filter %d", i), "its fit", "= one Gabor", "+ another"}
		for j, pixels := range [][]float32{run.Filters.At(i), model.Render(size), a, b} {
			p.add(htmlreport.Image(captions[j], tile(pixels, size), 210))
		}
	}
	if picture != nil {
		p.section("Energy", "Figure 15: a picture, and the square of its convolution with each filter.")
		p.add(htmlreport.Image(fmt.Sprintf("filters %v of %s", pair, run.Name), EnergySheet(picture, run.Filters.Pick(pair...)), whole))
	}
}
