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
	// Markup must be safe HTML, such as Plot, Image and html/template give.
	Markup template.HTML
}

// Write writes the page.
func (p Page) Write(w io.Writer) error {
	page, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, p)
}
