package htmlreport_test

import (
	"image"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/internal/app/htmlreport"
)

func TestTextStaysText(t *testing.T) {
	const name = `"><b>clip</b>`
	plot := htmlreport.Plot(name, htmlreport.NewPlot(name, name), 300, 200)
	picture := htmlreport.Image(name, image.NewGray(image.Rect(0, 0, 2, 2)), 20)
	table := htmlreport.Table{Header: []string{name}, Rows: [][]string{{name, name}}, Notes: []string{name}}
	page := htmlreport.Page{Title: name, Intro: name, Sections: []htmlreport.Section{
		{Title: name, Text: name, Tables: []htmlreport.Table{table}, Figures: []htmlreport.Figure{plot, picture}},
	}}
	var html strings.Builder
	if err := page.Write(&html); err != nil {
		t.Fatal(err)
	}
	if got := html.String(); strings.Contains(got, "<b>") || strings.Count(got, "&lt;b&gt;clip") != 14 {
		t.Error(got)
	}
}
