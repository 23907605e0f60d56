package visual

import (
	"image"
	"image/color"
	"image/draw"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/kinesix/kinesix/saliency"
	"github.com/kinesix/kinesix/shape"
)

var (
	regionColour = color.RGBA{0x22, 0xd3, 0xee, 0xff}
	maskColour   = color.RGBA{0x30, 0x30, 0x30, 0xff}
	maskEdge     = color.RGBA{0xd0, 0xd0, 0xd0, 0xff}
)

// markings are the masks and the regions as drawn on a canvas of one size. They hold only
// the pixels that change, which are few.
type markings []marking

type marking struct {
	offset int // in the canvas's Pix
	colour color.RGBA
}

// newMarkings hatches the masks, and outlines and names the regions.
func newMarkings(config saliency.Config, bounds image.Rectangle) (m markings, err error) {
	layer := image.NewRGBA(bounds)
	for _, mask := range config.Masks {
		trace(layer, mask.Cover(bounds.Dx(), bounds.Dy()), maskEdge, true)
	}
	var face font.Face
	for i, region := range config.AllRegions() {
		if face == nil {
			if face, err = labelFace(); err != nil {
				return nil, err
			}
		}
		cover := region.Cover(bounds.Dx(), bounds.Dy())
		trace(layer, cover, regionColour, false)
		// Small cells would be hidden by their names, which their places give anyway.
		if i < len(config.Regions) || min(cover.Bounds.Dx(), cover.Bounds.Dy()) >= 80 {
			label(layer, face, region.Name, cover)
		}
	}
	for i := 0; i < len(layer.Pix); i += 4 {
		if p := layer.Pix[i:]; p[3] > 0 {
			m = append(m, marking{i, color.RGBA{p[0], p[1], p[2], p[3]}})
		}
	}
	return m, nil
}

func labelFace() (font.Face, error) {
	typeface, err := opentype.Parse(gomedium.TTF)
	if err != nil {
		return nil, err
	}
	return opentype.NewFace(typeface, &opentype.FaceOptions{Size: 14, DPI: 72})
}

// trace draws a line just inside a shape's edge, and may hatch the rest.
func trace(layer *image.RGBA, cover shape.Cover, edge color.RGBA, hatched bool) {
	const thickness, pitch, stripe = 2, 12, 4
	for y := cover.Bounds.Min.Y; y < cover.Bounds.Max.Y; y++ {
		for x := cover.Bounds.Min.X; x < cover.Bounds.Max.X; x++ {
			switch {
			case cover.At(x, y) == 0:
			case min(cover.At(x-thickness, y), cover.At(x+thickness, y), cover.At(x, y-thickness), cover.At(x, y+thickness)) == 0:
				layer.SetRGBA(x, y, edge)
			case hatched && (x+y)%pitch < stripe:
				layer.SetRGBA(x, y, maskColour)
			}
		}
	}
}

// label writes a name at the top of its shape.
func label(layer *image.RGBA, face font.Face, name string, cover shape.Cover) {
	const height, margin, baseline = 18, 4, 14
	corner := cover.Bounds.Min
	for corner.X < cover.Bounds.Max.X && cover.At(corner.X, corner.Y) == 0 {
		corner.X++
	}
	width := font.MeasureString(face, name).Ceil() + 2*margin
	corner.X, corner.Y = max(min(corner.X, layer.Rect.Dx()-width), 0), min(corner.Y, layer.Rect.Dy()-height)
	draw.Draw(layer, image.Rect(0, 0, width, height).Add(corner), image.NewUniform(regionColour), image.Point{}, draw.Src)
	pen := font.Drawer{Dst: layer, Src: image.Black, Face: face, Dot: fixed.P(corner.X+margin, corner.Y+baseline)}
	pen.DrawString(name)
}

func (m markings) draw(canvas *image.RGBA) {
	for _, p := range m {
		*(*[4]byte)(canvas.Pix[p.offset:]) = [4]byte{p.colour.R, p.colour.G, p.colour.B, 0xff}
	}
}
