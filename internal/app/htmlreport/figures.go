package htmlreport

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Colour returns the colour of a chart's series i. They are Okabe and Ito's, which
// colour-blind readers can tell apart.
func Colour(i int) color.RGBA {
	colours := [...]color.RGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}, {230, 159, 0, 255}, {86, 180, 233, 255}}
	return colours[i%len(colours)]
}

// NewPlot returns an empty plot in the page's style, with its axes labelled.
func NewPlot(x, y string) *plot.Plot {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = x, y
	p.Legend.Padding, p.Legend.ThumbnailWidth = 4, 28
	for _, f := range []*font.Font{&p.X.Label.TextStyle.Font, &p.Y.Label.TextStyle.Font, &p.X.Tick.Label.Font, &p.Y.Tick.Label.Font, &p.Legend.TextStyle.Font} {
		f.Variant, f.Size = "Sans", 10
	}
	return p
}

// Plot draws p as a vector picture of the given size in CSS pixels.
func Plot(caption string, p *plot.Plot, width, height int) Figure {
	return embedded(caption, "plot", "svg+xml", width, func(w io.Writer) error {
		const pixel = vg.Inch / 96
		canvas := vgsvg.New(vg.Length(width)*pixel, vg.Length(height)*pixel)
		p.Draw(draw.New(canvas))
		_, err := canvas.WriteTo(w)
		return err
	})
}

// Image shows a picture at the given width in CSS pixels, without smoothing.
func Image(caption string, picture image.Image, width int) Figure {
	return embedded(caption, "pixels", "png", width, func(w io.Writer) error { return png.Encode(w, picture) })
}

func embedded(caption, class, format string, width int, encode func(io.Writer) error) Figure {
	return Figure{caption, func() (template.HTML, error) {
		var file bytes.Buffer
		err := encode(&file)
		return template.HTML(fmt.Sprintf(`<img class="%s" alt="%s" width="%d" src="data:image/%s;base64,%s">`,
			class, template.HTMLEscapeString(caption), width, format, base64.StdEncoding.EncodeToString(file.Bytes()))), err
	}}
}
