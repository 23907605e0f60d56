package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// bar is a strip of one colour along a side of the picture.
type bar struct {
	width  int // in cells, with the line in which it ends
	colour float32
}

// bars are those at the top, the bottom, the left and the right.
type bars [4]bar

const (
	// barTolerance is how far a bar's cells may be from its colour, for noise and ringing.
	barTolerance = 4.0 / 255
	// A bar ends in a straight edge: this share of the next line has another colour.
	barEdge = 0.4
)

// side reads a picture's lines from one edge inward.
type side struct {
	pix                  []float32
	first, along, inward int
	length, lines        int
}

// unlike returns the share of a line that is not of the colour, and stops counting
// once it is past limit.
func (s side) unlike(line int, colour, limit float32) float32 {
	count, most := 0, int(limit*float32(s.length))
	for i, at := 0, s.first+line*s.inward; i < s.length && count <= most; i, at = i+1, at+s.along {
		if vec.Abs(s.pix[at]-colour) > barTolerance {
			count++
		}
	}
	return float32(count) / float32(s.length)
}

// bar returns the bar along the side, or one without width.
func (s side) bar() bar {
	const stray = 0.02
	plain, colour := 0, s.pix[s.first+s.length/2*s.along]
	for plain < s.lines-2 && s.unlike(plain, colour, stray) <= stray {
		plain++
	}
	if plain < 2 || plain == s.lines-2 || s.unlike(plain+1, colour, barEdge) <= barEdge {
		return bar{}
	}
	return bar{plain + 1, colour}
}

// mirrors reports whether the side has a bar like the one opposite, though with
// subtitles or a clock in it.
func (s side) mirrors(b bar) bool {
	const written = 0.7
	if b.width < 5 || 2*b.width >= s.lines {
		return false
	}
	for line := range b.width - 2 {
		if s.unlike(line, b.colour, written) > written {
			return false
		}
	}
	return s.unlike(b.width-3, b.colour, barEdge) <= barEdge && s.unlike(b.width, b.colour, barEdge) > barEdge
}

// oppositeBars returns the bars of two opposite sides.
func oppositeBars(a, b side) (first, second bar) {
	first, second = a.bar(), b.bar()
	switch {
	case first.width > second.width+1 && b.mirrors(first):
		second = first
	case second.width > first.width+1 && a.mirrors(second):
		first = second
	}
	if first.width+second.width > a.lines*7/8 {
		return bar{}, bar{} // what lies between is a thing on a plain ground
	}
	return first, second
}

// findBars looks for letterboxing and the like in a frame's luminance.
func findBars(p *plane.Plane) (b bars) {
	if min(p.Width, p.Height) < 8 {
		return b
	}
	topAndBottom := func() {
		left, length := b[2].width, p.Width-b[2].width-b[3].width
		b[0], b[1] = oppositeBars(
			side{p.Pix, left, 1, p.Stride, length, p.Height},
			side{p.Pix, (p.Height-1)*p.Stride + left, 1, -p.Stride, length, p.Height})
	}
	topAndBottom()
	top, length := b[0].width*p.Stride, p.Height-b[0].width-b[1].width
	b[2], b[3] = oppositeBars(
		side{p.Pix, top, p.Stride, 1, length, p.Width},
		side{p.Pix, top + p.Width - 1, p.Stride, -1, length, p.Width})
	if b[2].width+b[3].width > 0 { // bars at the sides can hide the edge of one on top
		topAndBottom()
	}
	return b
}

// shared returns the widths of the bars that two frames both have. A stripe of a moving
// pattern is a bar in neither.
func (b bars) shared(other bars) (widths [4]int) {
	for i := range b {
		if vec.Abs(b[i].colour-other[i].colour) <= barTolerance {
			widths[i] = min(b[i].width, other[i].width)
		}
	}
	return widths
}

// drawBars sets the bars' cells to 0.
func drawBars(open *plane.Plane, widths [4]int) {
	open.FillRect(0, 0, open.Width, widths[0], 0)
	open.FillRect(0, open.Height-widths[1], open.Width, open.Height, 0)
	open.FillRect(0, 0, widths[2], open.Height, 0)
	open.FillRect(open.Width-widths[3], 0, open.Width, open.Height, 0)
}
