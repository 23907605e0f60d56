// Package trainreport shows how a classifier did in cross-validation, as text or as a page.
package trainreport

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/kinesix/kinesix/internal/app/htmlreport"
	"github.com/kinesix/kinesix/recognition"
)

const worstClips = 30

// Report is the outcome of reduce train.
type Report struct {
	Model *recognition.Model
	*recognition.Evaluation
	Notices []string
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func (r Report) summary() string {
	if len(r.Trials) == 0 {
		return "The accuracy is unknown, because no label has clips both to learn from and to hold out."
	}
	return fmt.Sprintf("Cross-validated accuracy: %s of %d (chance: %s), holding out whole %s in %d folds.",
		percent(r.Accuracy()), len(r.Trials), percent(r.Chance()), r.HeldOut, r.Folds)
}

func (r Report) byLabel() htmlreport.Table {
	t := htmlreport.Table{Header: []string{"Label", "Clips", "Right", "Accuracy", "Most often taken for"}}
	tested := make([]int, len(r.Labels))
	for _, trial := range r.Trials {
		tested[trial.Label]++
	}
	for label, answers := range r.Confusion() {
		name, right, rival := r.Labels[label], answers[label], label
		answers[label] = 0
		for answer, count := range answers {
			if count > answers[rival] {
				rival = answer
			}
		}
		row := []string{name, strconv.Itoa(r.Model.Training.Clips[name]), "-", "not tested", ""}
		if tested[label] > 0 {
			row[2], row[3] = strconv.Itoa(right), percent(float64(right)/float64(tested[label]))
		}
		if rival != label {
			row[4] = fmt.Sprintf("%s (%d)", r.Labels[rival], answers[rival])
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// WriteText writes the accuracy of each label, and then of all.
func (r Report) WriteText(w io.Writer) error {
	t, columns := r.byLabel(), tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range slices.Insert(t.Rows, 0, t.Header) {
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	fmt.Fprintf(columns, "\n%s\n", r.summary())
	return columns.Flush()
}

// WritePage adds the confusion matrix and the worst clips.
func (r Report) WritePage(w io.Writer) error {
	f, made := r.Model.Features, "The samples have no context. With ingest --context, accuracy is usually much higher."
	if f.ContextBank != "" {
		made = "The samples have context."
	}
	labels := r.byLabel()
	labels.Notes = r.Notices
	return htmlreport.Page{
		Title: "How the classifier did",
		Intro: fmt.Sprintf("%s Chance is the accuracy of always answering the commonest label. It learned from %s, with the bank %s. %s",
			r.summary(), strings.Join(r.Model.Training.Inputs, ", "), f.Bank, made),
		Sections: []htmlreport.Section{
			{Title: "Accuracy by label", Tables: []htmlreport.Table{labels}},
			{
				Title:   "Confusion matrix",
				Text:    "Each row is a true label, and each column an answer. Right answers are blue, and wrong ones orange.",
				Figures: []htmlreport.Figure{{Draw: r.confusion}},
			},
			{
				Title:  "Worst clips",
				Text:   "These wrong answers gave the true label the least probability. Look at them first: some may be mislabelled.",
				Tables: []htmlreport.Table{r.worst()},
			},
		},
	}.Write(w)
}

func (r Report) worst() htmlreport.Table {
	wrong := slices.DeleteFunc(slices.Clone(r.Trials), func(t recognition.Trial) bool { return t.Answer == t.Label })
	slices.SortStableFunc(wrong, func(a, b recognition.Trial) int { return cmp.Compare(a.LabelScore, b.LabelScore) })
	t := htmlreport.Table{Header: []string{"Clip", "Label", "Its probability", "Answer", "Its probability"}}
	for _, trial := range wrong[:min(len(wrong), worstClips)] {
		answer := []string{"-", "none: nothing moves", "-"}
		if trial.Answer != recognition.NoAnswer {
			answer = []string{percent(trial.LabelScore), r.Labels[trial.Answer], percent(trial.AnswerScore)}
		}
		t.Rows = append(t.Rows, append([]string{trial.Name, r.Labels[trial.Label]}, answer...))
	}
	if len(wrong) == 0 {
		t.Notes = []string{"No answer was wrong."}
	}
	return t
}

var confusionTemplate = template.Must(template.New("").Parse(`<div class="table"><table style="font-size: .875rem">
<thead><tr><td></td>{{range .}}<th scope="col" style="padding: .3rem; vertical-align: bottom"><span style="writing-mode: vertical-rl; rotate: 180deg">{{.Label}}</span></th>{{end}}</tr></thead>
<tbody>{{range .}}
<tr><th scope="row">{{.Label}}</th>{{range .Cells}}<td style="padding: .3rem; text-align: center; background: {{.Colour}}">{{with .Count}}{{.}}{{end}}</td>{{end}}</tr>{{end}}
</tbody></table></div>`))

func (r Report) confusion() (template.HTML, error) {
	type cell struct {
		Count  int
		Colour string
	}
	rows := make([]struct {
		Label string
		Cells []cell
	}, len(r.Labels))
	for label, answers := range r.Confusion() {
		rows[label].Label = r.Labels[label]
		for answer, count := range answers {
			c := htmlreport.Colour(1)
			if answer == label {
				c = htmlreport.Colour(0)
			}
			opacity := 150 * count / r.Model.Training.Clips[r.Labels[label]] // dark text stays readable
			rows[label].Cells = append(rows[label].Cells, cell{count, fmt.Sprintf("#%02x%02x%02x%02x", c.R, c.G, c.B, opacity)})
		}
	}
	var html strings.Builder
	err := confusionTemplate.Execute(&html, rows)
	return template.HTML(html.String()), err
}
