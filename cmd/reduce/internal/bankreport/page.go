// Package bankreport lays out the page of reduce report.
package bankreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/app/htmlreport"
)

// Entry is a bank under the name that the page gives it.
type Entry struct {
	Name string
	Bank *filters.Bank
}

// Page draws the banks and, unless samples is nil, compares them. The notes say
// what was left out.
func Page(banks []Entry, samples *filters.Samples, notes []string) (htmlreport.Page, error) {
	page := htmlreport.Page{Title: "Motion banks", Intro: "No samples were given, so the banks are drawn but not compared."}
	if samples != nil {
		page.Intro = fmt.Sprintf("Measured on %d samples of %d values from %s. Motion model: %s.",
			samples.Count(), samples.Inputs(), summarise(samples.Sources), cmp.Or(samples.Model, "not recorded"))
		scores := make([]filters.Score, len(banks))
		for i, entry := range banks {
			var err error
			if scores[i], err = samples.Score(entry.Bank); err != nil {
				return page, err
			}
		}
		variance, err := varianceSection(samples, banks, scores)
		if err != nil {
			return page, err
		}
		page.Sections = []htmlreport.Section{comparison(banks, scores, notes), variance}
	}
	for _, entry := range banks {
		page.Sections = append(page.Sections, bankSection(entry))
	}
	return page, nil
}

func summarise(sources []string) string {
	const shown = 3
	if len(sources) <= shown {
		return strings.Join(sources, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(sources[:shown], ", "), len(sources)-shown)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func comparison(banks []Entry, scores []filters.Score, notes []string) htmlreport.Section {
	table := htmlreport.Table{
		Header: []string{"Bank", "Outputs", "Variance kept", "Reconstruction error", "Mutual information", "Noise gain", "Finest-scale noise gain"},
		Notes: slices.Concat(notes, []string{
			"Variance kept: what the best linear decoder of these samples gets back from the outputs. Higher is better; in the other columns, lower is.",
			"Reconstruction error: the RMS error of the bank's own pseudo-inverse, as a share of the inputs' RMS deviation.",
			"Mutual information: the mean over pairs of outputs. Independent outputs share none.",
			"Noise gain: noise-to-signal power of the outputs over that of the inputs, for independent noise of equal power in every input, or in the finest scale alone.",
		}),
	}
	for i, s := range scores {
		table.Rows = append(table.Rows, []string{
			banks[i].Name, fmt.Sprint(banks[i].Bank.Outputs()), percent(s.VarianceKept), percent(s.ReconstructionError),
			fmt.Sprintf("%.3f bits", s.MutualInformation), fmt.Sprintf("%.2f", s.NoiseGain), fmt.Sprintf("%.2f", s.FineNoiseGain),
		})
	}
	return htmlreport.Section{Title: "The banks compared", Tables: []htmlreport.Table{table}}
}

func varianceSection(samples *filters.Samples, banks []Entry, scores []filters.Score) (htmlreport.Section, error) {
	principal, err := samples.Principal()
	if err != nil {
		return htmlreport.Section{}, err
	}
	table := htmlreport.Table{Header: []string{"Components"}, Rows: [][]string{{"Variance kept"}}}
	curve := make(plotter.XYs, samples.Inputs())
	for i := range curve {
		curve[i] = plotter.XY{X: float64(i + 1), Y: 100 * principal.Kept(i+1)}
		if i < 12 {
			table.Header, table.Rows[0] = append(table.Header, fmt.Sprint(i+1)), append(table.Rows[0], percent(principal.Kept(i+1)))
		}
	}
	chart, err := varianceChart(curve, banks, scores)
	if err != nil {
		return htmlreport.Section{}, err
	}
	figure, err := htmlreport.Plot("Variance against the number of components, with each bank at its number of outputs.", chart, 720, 400)
	return htmlreport.Section{
		Title:   "Variance",
		Text:    fmt.Sprintf("It takes %d principal components to keep 90%% of the variance. No bank can lie above their curve.", principal.Needed(0.9)),
		Tables:  []htmlreport.Table{table},
		Figures: []htmlreport.Figure{figure},
	}, err
}

func varianceChart(curve plotter.XYs, banks []Entry, scores []filters.Score) (*plot.Plot, error) {
	p := htmlreport.NewPlot("Components", "Variance kept (%)")
	line, dots, err := plotter.NewLinePoints(curve)
	if err != nil {
		return nil, err
	}
	dots.Shape, dots.Radius = draw.CircleGlyph{}, 1.5
	p.Add(line, dots)
	p.Legend.Add("principal components", dots)
	shapes := []draw.GlyphDrawer{draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.CircleGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}, draw.PlusGlyph{}, draw.SquareGlyph{}}
	for i, entry := range banks {
		mark, err := plotter.NewScatter(plotter.XYs{{X: float64(entry.Bank.Outputs()), Y: 100 * scores[i].VarianceKept}})
		if err != nil {
			return nil, err
		}
		mark.GlyphStyle = draw.GlyphStyle{Color: htmlreport.Colour(i), Radius: 4, Shape: shapes[i%len(shapes)]}
		p.Add(mark)
		p.Legend.Add(entry.Name, mark)
	}
	p.X.Min, p.Y.Min, p.Y.Max = 0, 0, 100
	p.X.Tick.Marker, p.Y.Tick.Marker = ticks(len(curve), (len(curve)+11)/12), ticks(100, 10)
	return p, nil
}

func ticks(last, step int) (marks plot.ConstantTicks) {
	for v := 0; v <= last; v += step {
		marks = append(marks, plot.Tick{Value: float64(v), Label: fmt.Sprint(v)})
	}
	return marks
}

func bankSection(entry Entry) htmlreport.Section {
	bank, weights := entry.Bank, entry.Bank.Weights()
	section := htmlreport.Section{Title: entry.Name, Text: bank.ID()}
	if origin := bank.Origin(); origin.Samples > 0 {
		section.Text += fmt.Sprintf(", learned by %s from %d samples", origin.Method, origin.Samples)
	}
	section.Text += fmt.Sprintf(". The largest normalised product of two filters is %.3f. Orange is positive and blue negative.", bank.Overlap())
	if bank.Inputs() == filters.Channels {
		section.Text += " Each arm of a plus points in its direction of motion, with the coarsest scale at the tip."
		for output := range bank.Outputs() {
			section.Figures = append(section.Figures, plusChart(weights, output))
		}
	}
	section.Figures = append(section.Figures, signatureGrid(bank))
	return section
}
