// Package overlay draws what the analysis saw on top of a frame.
package overlay

import (
	"image"
	"math"

	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/saliency"
)

// Overlay draws the frames of one source. The zero value is ready to use.
type Overlay struct {
	saliency saliency.Map
	brush    brush
	bank     *filters.Bank
}

// Fit returns a canvas for a picture, with a shorter side between least and most
// pixels, a longer side of at most four times most, and both sides even.
func Fit(width, height, least, most int) *image.RGBA {
	shorter, longer := min(width, height), max(width, height)
	scale := min(float64(min(max(shorter, least), most))/float64(shorter), float64(4*most)/float64(longer))
	even := func(side int) int { return 2 * max(1, int(math.Round(scale*float64(side)/2))) }
	return image.NewRGBA(image.Rect(0, 0, even(width), even(height)))
}

// Draw fills dst, whatever its size, with the upright frame, a yellow glow where its saliency
// is highest, and an arrow at each sample.
func (o *Overlay) Draw(dst *image.RGBA, view pipeline.View) {
	view.Frame.Upright(dst)
	if len(view.Points) == 0 {
		return
	}
	view.Analyzer.Saliency(&o.saliency)
	glow(dst, &o.saliency, view.Message.Motion != nil && view.Message.Motion.Moving == 0)

	if o.bank == nil {
		o.bank = filters.Orthonormal() // the one bank whose outputs give a direction
	}
	scaleX := float32(dst.Rect.Dx()) / float32(view.Message.Width)
	scaleY := float32(dst.Rect.Dy()) / float32(view.Message.Height)
	unit := float32(min(dst.Rect.Dx(), dst.Rect.Dy())) / 480
	for i := range view.Points {
		point := &view.Points[i]
		var y [6]float32
		o.bank.Apply(y[:], point.Channels[:])
		a := newArrow(point.X*scaleX, point.Y*scaleY, y[2]-y[3], -(y[2] + y[3]), unit, view.Message.Model)
		a.fill(dst, &o.brush, 1.2*unit, 0)
		a.fill(dst, &o.brush, 0, 0xff)
	}
}
