package report_test

import (
	"errors"
	"image"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/internal/report"
)

func TestTextStaysText(t *testing.T) {
	const name = `"><b>clip</b>`
	plot, plotErr := report.Plot(name, report.NewPlot(name, name), 300, 200)
	picture, pictureErr := report.Image(name, image.NewGray(image.Rect(0, 0, 2, 2)), 20)
	table := report.Table{Header: []string{name}, Rows: [][]string{{name, name}}, Notes: []string{name}}
	page := report.Page{Title: name, Intro: name, Sections: []report.Section{
		{Title: name, Text: name, Tables: []report.Table{table}, Figures: []report.Figure{plot, picture}},
	}}
	var html strings.Builder
	if err := errors.Join(plotErr, pictureErr, page.Write(&html)); err != nil {
		t.Fatal(err)
	}
	if got := html.String(); strings.Contains(got, "<b>") || strings.Count(got, "&lt;b&gt;clip") != 14 {
		t.Error(got)
	}
}
