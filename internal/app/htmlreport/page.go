// Package htmlreport writes a self-contained HTML page of figures and tables. All
// text is escaped, and the page has no scripts and loads nothing.
package htmlreport

import (
	_ "embed"
	"html/template"
	"io"
)

//go:embed page.html
var pageTemplate string

// Page is a whole report.
type Page struct {
	Title, Intro string
	Sections     []Section
}

// Section is a heading, a paragraph, tables, and figures side by side.
type Section struct {
	Title, Text string
	Tables      []Table
	Figures     []Figure
}

// Table has a label in its first column and figures in the others.
type Table struct {
	Header []string
	Rows   [][]string
	// Notes stand below it, one to a line.
	Notes []string
}

// Figure is a picture with a caption.
type Figure struct {
	Caption string
	// Draw returns safe HTML, such as html/template gives. Page.Write calls it, and reports its error.
	Draw func() (template.HTML, error)
}

// Write writes the page.
func (p Page) Write(w io.Writer) error {
	return template.Must(template.New("page").Parse(pageTemplate)).Execute(w, p)
}
