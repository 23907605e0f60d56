package visual

import (
	"fmt"
	"image"
	"image/color"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/kinesix/kinesix/cmd/ingest/internal/overlay"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/saliency"
)

const (
	panelSide  = 150 // the shorter one
	labelSpace = 18
	gutter     = 6
)

// row is a line of panels that share one colour scale.
type row struct {
	labels []string
	values saliency.Map
}

// sheet lays out the frame, and to its right the rows of panels.
func sheet(view pipeline.View, rows []row) image.Image {
	original := overlay.Fit(view.Message.Width, view.Message.Height, 2*panelSide, 2*panelSide)
	view.Frame.Upright(original)
	panel := original.Rect.Size().Div(2)
	pitch := panel.Add(image.Pt(gutter, labelSpace+gutter))
	columns := 0
	for _, r := range rows {
		columns = max(columns, len(r.labels))
	}

	out := image.NewRGBA(image.Rect(0, 0, gutter+(2+columns)*pitch.X, gutter+max(2, len(rows))*pitch.Y))
	draw.Draw(out, out.Rect, image.White, image.Point{}, draw.Src)
	place := func(column, line int, size image.Point, label string, picture image.Image) {
		corner := image.Pt(gutter+column*pitch.X, gutter+line*pitch.Y+labelSpace)
		draw.BiLinear.Scale(out, image.Rectangle{corner, corner.Add(size)}, picture, picture.Bounds(), draw.Src, nil)
		pen := font.Drawer{Dst: out, Src: image.Black, Face: basicfont.Face7x13, Dot: fixed.P(corner.X, corner.Y-4)}
		pen.DrawString(label)
	}
	place(0, 0, original.Rect.Size(), fmt.Sprintf("frame %d (red +, blue -)", view.Message.Frame), original)
	for line, r := range rows {
		var peak float32
		for _, value := range r.values.Values {
			peak = max(peak, value, -value)
		}
		for i, label := range r.labels {
			place(2+i, line, panel, label, tint(&r.values, i, peak))
		}
	}
	return out
}

// tint draws one of a map's layers: pale at 0, red at peak and blue at -peak.
func tint(m *saliency.Map, layer int, peak float32) image.Image {
	const pale = 240
	out := image.NewRGBA(image.Rect(0, 0, m.Width, m.Height))
	for y := range m.Height {
		for x := range m.Width {
			share, full := m.At(x, y)[layer]/max(peak, 1e-20), [3]float32{180, 10, 30}
			if share < 0 {
				share, full = -share, [3]float32{20, 70, 170}
			}
			mix := func(i int) uint8 { return uint8(pale + share*(full[i]-pale)) }
			out.SetRGBA(x, y, color.RGBA{mix(0), mix(1), mix(2), 0xff})
		}
	}
	return out
}
