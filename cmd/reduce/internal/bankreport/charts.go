package bankreport

import (
	"fmt"
	"html/template"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/app/htmlreport"
	"github.com/kinesix/kinesix/internal/app/results"
)

// chart is an inline SVG. It is given numbers and our own labels, never a user's text.
type chart struct {
	strings.Builder
	largest float64 // the weight that gets the full colour
}

func newChart(class, label string, width, height int, weights []float64) *chart {
	c := &chart{largest: floats.Norm(weights, math.Inf(1))}
	fmt.Fprintf(c, `<svg class="%s" role="img" aria-label="%s" width="%[3]d" height="%[4]d" viewBox="0 0 %[3]d %[4]d" font-size="11" text-anchor="middle">`,
		class, label, width, height)
	return c
}

// cell is orange for a positive weight and blue for a negative one.
func (c *chart) cell(x, y, width, height int, name string, weight float64) {
	colour := htmlreport.Colour(1)
	if weight < 0 {
		colour = htmlreport.Colour(0)
	}
	fmt.Fprintf(c, `<rect x="%d" y="%d" width="%d" height="%d" fill="#%02x%02x%02x" fill-opacity="%.2f" stroke="#c3cad3"><title>%s: %.3g</title></rect>`,
		x, y, width, height, colour.R, colour.G, colour.B, 0.85*math.Abs(weight)/max(c.largest, math.SmallestNonzeroFloat64), name, weight)
}

func (c *chart) text(x, y int, format string, args ...any) {
	fmt.Fprintf(c, `<text x="%d" y="%d" dominant-baseline="central" pointer-events="none">%s</text>`, x, y, fmt.Sprintf(format, args...))
}

func (c *chart) figure(caption string) htmlreport.Figure {
	return htmlreport.Figure{Caption: caption, Draw: func() (template.HTML, error) { return template.HTML(c.String() + "</svg>"), nil }}
}

// plusChart draws one filter as the paper does: an arm for each direction, with the
// coarsest scale at its tip.
func plusChart(bank *filters.Bank, output int) htmlreport.Figure {
	const side = 13
	const size = (2*filters.Scales+1)*side + 2
	filter, label := mat.Col(nil, output, bank.Weights()), fmt.Sprintf("y%d", output+1)
	c := newChart("plus", label+" by direction and scale", size, size, filter)
	for channel, weight := range filter {
		arm := [filters.Directions][2]int{{1, 0}, {0, -1}, {-1, 0}, {0, 1}}[channel/filters.Scales]
		reach := 1 + channel%filters.Scales
		c.cell(1+(filters.Scales+arm[0]*reach)*side, 1+(filters.Scales+arm[1]*reach)*side, side, side, results.Channels.Column(channel), weight)
	}
	return c.figure(fmt.Sprintf("%s, full colour ±%.3g", label, c.largest))
}

// signatureGrid draws every weight: a column for each input and a row for each output.
func signatureGrid(bank *filters.Bank) htmlreport.Figure {
	const width, height, left, top = 44, 24, 30, 40
	weights := bank.Weights()
	inputs, outputs := weights.Dims()
	c := newChart("signatures", "the signature of each input", left+inputs*width+1, top+outputs*height+1, weights.RawMatrix().Data)
	decimals := min(4, max(0, 2-int(math.Floor(math.Log10(c.largest))))) // three digits of the largest
	for j := range outputs {
		c.text(left/2, top+j*height+height/2, "y%d", j+1)
	}
	for i := range inputs {
		name, x := results.InputName(bank, i), left+i*width
		split := strings.LastIndexByte(name, '_')
		if c.text(x+width/2, top-10, "%s", name[split+1:]); i%filters.Scales == 0 {
			c.text(x+min(filters.Scales, inputs-i)*width/2, top-28, "%s", name[:split])
			fmt.Fprintf(c, `<path d="M%d 4V%d" stroke="#4d5866"/>`, x, top)
		}
		for j, weight := range weights.RawRowView(i) {
			if c.cell(x, top+j*height, width, height, name, weight); weight != 0 {
				c.text(x+width/2, top+j*height+height/2, "%.*f", decimals, weight)
			}
		}
	}
	return c.figure("Signatures: each column is what the outputs show when that input alone is 1.")
}
