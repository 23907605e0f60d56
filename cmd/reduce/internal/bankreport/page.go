// Package bankreport lays out the page of reduce report.
package bankreport

import (
	"cmp"
	"fmt"
	"image/color"
	"io"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/internal/app/htmlreport"
)

// Report is banks to draw and compare.
type Report struct {
	// Samples is nil if the banks are only to be drawn.
	Samples *filters.Samples
	// Notes say what was left out.
	Notes []string

	banks []entry
}

type entry struct {
	name  string
	bank  *filters.Bank
	score filters.Score
}

// Add puts a bank on the page under a name, unless it is there already.
func (r *Report) Add(name string, bank *filters.Bank) {
	if !slices.ContainsFunc(r.banks, func(e entry) bool { return e.bank.ID() == bank.ID() }) {
		r.banks = append(r.banks, entry{name: name, bank: bank})
	}
}

// Write writes the page.
func (r *Report) Write(w io.Writer) error {
	page := htmlreport.Page{Title: "Motion banks", Intro: "No samples were given, so the banks are drawn but not compared."}
	if samples := r.Samples; samples != nil {
		page.Intro = fmt.Sprintf("Measured on %d samples of %d values from %s. Motion model: %s.",
			samples.Count(), samples.Inputs(), summarise(samples.Sources), cmp.Or(samples.Model, "not recorded"))
		principal, err := samples.Principal()
		if err != nil {
			return err
		}
		for i, e := range r.banks {
			if r.banks[i].score, err = samples.Score(e.bank); err != nil {
				return err
			}
		}
		page.Sections = []htmlreport.Section{r.comparison(), r.variance(principal)}
	}
	for _, e := range r.banks {
		page.Sections = append(page.Sections, bankSection(e.name, e.bank))
	}
	return page.Write(w)
}

func summarise(sources []string) string {
	const shown = 3
	if len(sources) <= shown {
		return strings.Join(sources, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(sources[:shown], ", "), len(sources)-shown)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func (r *Report) comparison() htmlreport.Section {
	table := htmlreport.Table{
		Header: []string{"Bank", "Outputs", "Variance kept", "Reconstruction error", "Mutual information", "Noise gain", "Finest-scale noise gain"},
		Notes: slices.Concat(r.Notes, []string{
			"Variance kept: what the best linear decoder of these samples gets back from the outputs. Higher is better; in the other columns, lower is.",
			"Reconstruction error: the RMS error of the bank's own pseudo-inverse, as a share of the inputs' RMS deviation.",
			"Mutual information: the mean over pairs of outputs. Independent outputs share none.",
			"Noise gain: noise-to-signal power of the outputs over that of the inputs, for independent noise of equal power in every input, or in the finest scale alone.",
		}),
	}
	for _, e := range r.banks {
		s := e.score
		table.Rows = append(table.Rows, []string{
			e.name, fmt.Sprint(e.bank.Outputs()), percent(s.VarianceKept), percent(s.ReconstructionError),
			fmt.Sprintf("%.3f bits", s.MutualInformation), fmt.Sprintf("%.2f", s.NoiseGain), fmt.Sprintf("%.2f", s.FineNoiseGain),
		})
	}
	return htmlreport.Section{Title: "The banks compared", Tables: []htmlreport.Table{table}}
}

func (r *Report) variance(principal *ica.Principal) htmlreport.Section {
	table := htmlreport.Table{Header: []string{"Components"}, Rows: [][]string{{"Variance kept"}}}
	curve := make(plotter.XYs, len(principal.Variances))
	for i := range curve {
		curve[i] = plotter.XY{X: float64(i + 1), Y: 100 * principal.Kept(i+1)}
		if i < 12 {
			table.Header, table.Rows[0] = append(table.Header, fmt.Sprint(i+1)), append(table.Rows[0], percent(principal.Kept(i+1)))
		}
	}
	figure := htmlreport.Plot("Variance against the number of components, with each bank at its number of outputs.", r.varianceChart(curve), 720, 400)
	return htmlreport.Section{
		Title:   "Variance",
		Text:    fmt.Sprintf("It takes %d principal components to keep 90%% of the variance. No bank can lie above their curve.", principal.Needed(0.9)),
		Tables:  []htmlreport.Table{table},
		Figures: []htmlreport.Figure{figure},
	}
}

func (r *Report) varianceChart(curve plotter.XYs) *plot.Plot {
	p := htmlreport.NewPlot("Components", "Variance kept (%)")
	dots := &plotter.Scatter{XYs: curve, GlyphStyle: draw.GlyphStyle{Color: color.Black, Radius: 1.5, Shape: draw.CircleGlyph{}}}
	p.Add(&plotter.Line{XYs: curve, LineStyle: plotter.DefaultLineStyle}, dots)
	p.Legend.Add("principal components", dots)
	shapes := []draw.GlyphDrawer{draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CircleGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}, draw.PlusGlyph{}, draw.SquareGlyph{}}
	for i, e := range r.banks {
		mark := &plotter.Scatter{XYs: plotter.XYs{{X: float64(e.bank.Outputs()), Y: 100 * e.score.VarianceKept}}}
		mark.GlyphStyle = draw.GlyphStyle{Color: htmlreport.Colour(i), Radius: 4, Shape: shapes[i%len(shapes)]}
		p.Add(mark)
		p.Legend.Add(e.name, mark)
	}
	p.X.Min, p.Y.Min, p.Y.Max = 0, 0, 100
	p.X.Tick.Marker, p.Y.Tick.Marker = ticks(len(curve), (len(curve)+11)/12), ticks(100, 10)
	return p
}

func ticks(last, step int) (marks plot.ConstantTicks) {
	for v := 0; v <= last; v += step {
		marks = append(marks, plot.Tick{Value: float64(v), Label: fmt.Sprint(v)})
	}
	return marks
}

func bankSection(name string, bank *filters.Bank) htmlreport.Section {
	section := htmlreport.Section{Title: name, Text: bank.ID()}
	if origin := bank.Origin(); origin.Samples > 0 {
		section.Text += fmt.Sprintf(", learned by %s from %d samples", origin.Method, origin.Samples)
	}
	section.Text += fmt.Sprintf(". The largest normalised product of two filters is %.3f. Orange is positive and blue negative.", bank.Overlap())
	if bank.Inputs() == filters.Channels {
		section.Text += " Each arm of a plus points in its direction of motion, with the coarsest scale at the tip."
		for output := range bank.Outputs() {
			section.Figures = append(section.Figures, plusChart(bank, output))
		}
	}
	section.Figures = append(section.Figures, signatureGrid(bank))
	return section
}
