package saliency

import (
	"slices"

	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// run is a stretch of one row.
type run struct{ y, left, right, blob int }

func (r run) of(p *plane.Plane) []float32 { return p.Pix[r.y*p.Stride:][r.left:r.right] }

// blob is a connected part of a plane.
type blob struct {
	left, top, right, bottom int
	area                     int
	weight                   float32 // for the caller to use
}

// blobs finds the connected parts of a plane that lie above a threshold.
type blobs struct {
	runs  []run // in reading order
	blobs []blob
}

func newBlobs(like *plane.Plane) *blobs {
	most := like.Width * like.Height / 8 // more than any real frame has
	return &blobs{make([]run, 0, most), make([]blob, 0, most)}
}

func (b *blobs) reset() { b.runs, b.blobs = b.runs[:0], b.blobs[:0] }

// keep drops the runs of the blobs that fail the test.
func (b *blobs) keep(test func(blob int) bool) {
	b.runs = slices.DeleteFunc(b.runs, func(r run) bool { return !test(r.blob) })
}

func (b *blobs) find(p *plane.Plane, threshold float32) {
	// At first a run's blob is an earlier run that it is joined to, or itself.
	b.reset()
	above := 0 // the first run that may touch the next one
	for y := range p.Height {
		row := p.Row(y)
		for x := 0; ; {
			if x += vec.FirstAbove(row[x:], threshold); x == len(row) {
				break
			}
			r := run{y: y, left: x, blob: len(b.runs)}
			for x < len(row) && row[x] > threshold {
				x++
			}
			r.right = x
			b.runs = append(b.runs, r)
			for b.runs[above].y < y-1 || b.runs[above].y < y && b.runs[above].right <= r.left {
				above++
			}
			for i := above; b.runs[i].y < y && b.runs[i].left < r.right; i++ {
				b.join(i, r.blob)
			}
		}
	}
	for i := range b.runs {
		r := &b.runs[i]
		if r.blob == i {
			r.blob = len(b.blobs)
			b.blobs = append(b.blobs, blob{left: r.left, top: r.y})
		} else {
			r.blob = b.runs[r.blob].blob
		}
		in := &b.blobs[r.blob]
		*in = blob{min(in.left, r.left), in.top, max(in.right, r.right), r.y + 1, in.area + r.right - r.left, 0}
	}
}

func (b *blobs) join(i, j int) {
	i, j = b.first(i), b.first(j)
	b.runs[max(i, j)].blob = min(i, j)
}

func (b *blobs) first(i int) int {
	for b.runs[i].blob != i {
		b.runs[i].blob = b.runs[b.runs[i].blob].blob
		i = b.runs[i].blob
	}
	return i
}

// sum adds up a plane along the run.
func (r run) sum(p *plane.Plane) (total float32) {
	if r.right-r.left >= wholeSum {
		return vec.Sum(r.of(p))
	}
	for _, value := range r.of(p) {
		total += value
	}
	return total
}
