// Package plane is a picture of float32 values, laid out for package vec.
//
// Rows are followed by padding and surrounded by spare rows. Arithmetic runs over
// Pix in one sweep, padding included, and a neighbour is the same sweep at an
// offset. So the padding holds finite junk, until Extend or Isolate gives it a
// meaning for an operation that reads across the edge.
package plane

import "github.com/kinesix/kinesix/internal/kernel/vec"

// Scales is the number of pyramid levels at which every channel is measured.
const Scales = 6

const (
	reach  = 4         // of the widest filter, and so the least padding between two rows
	fringe = reach / 2 // what each of those rows has of it, where they cannot share zeros
	align  = 16        // values in the widest vector
)

// Plane is a Width x Height picture. Planes of one size have one layout.
type Plane struct {
	Width, Height, Stride int
	// Pix is Height rows of Stride values.
	Pix []float32

	memory  []float32
	origin  int       // of Pix in memory
	columns []float32 // each one's number
}

// New returns a plane of zeros.
func New(width, height int) *Plane {
	stride := (width + reach + align - 1) / align * align
	origin := (reach + 1) * stride
	memory := make([]float32, 2*origin+height*stride)
	columns := make([]float32, stride+align)
	for x := range columns {
		columns[x] = float32(x)
	}
	return &Plane{width, height, stride, memory[origin : origin+height*stride], memory, origin, columns}
}

// WholeVectors rounds a width up, within its row's padding, so that vec has no
// odd values left over to do one by one.
func WholeVectors(width int) int { return (width + 7) &^ 7 }

// Like returns a plane of zeros with p's size.
func (p *Plane) Like() *Plane { return New(p.Width, p.Height) }

// Allocate gives each of the planes zeros of p's size.
func (p *Plane) Allocate(planes ...**Plane) {
	for _, other := range planes {
		*other = p.Like()
	}
}

// Row returns row y without its padding.
func (p *Plane) Row(y int) []float32 { return p.Pix[y*p.Stride:][:p.Width] }

// At returns one value.
func (p *Plane) At(x, y int) float32 { return p.Pix[y*p.Stride+x] }

// Shifted returns, for each element of Pix, its neighbour dx right and dy down.
func (p *Plane) Shifted(dx, dy int) []float32 { return p.from(dx, dy)[:len(p.Pix)] }

func (p *Plane) from(x, y int) []float32 { return p.memory[p.origin+y*p.Stride+x:] }

// Extend repeats the outermost values twice beyond every edge.
func (p *Plane) Extend() {
	for y := range p.Height {
		row := p.from(-fringe, y)
		first, last := row[fringe], row[fringe+p.Width-1]
		*(*[fringe]float32)(row) = [fringe]float32{first, first}
		*(*[fringe]float32)(row[fringe+p.Width:]) = [fringe]float32{last, last}
	}
	for y := 1; y <= fringe; y++ {
		copy(p.from(-fringe, -y)[:p.Stride], p.from(-fringe, 0))
		copy(p.from(-fringe, p.Height-1+y)[:p.Stride], p.from(-fringe, p.Height-1))
	}
}

// Isolate puts zeros beyond every edge, so that sums over Pix see only the picture.
func (p *Plane) Isolate() {
	clear(p.memory[:p.origin])
	for start := p.Width; start < len(p.Pix); start += p.Stride {
		clear(p.Pix[start : start+p.Stride-p.Width])
	}
	clear(p.memory[p.origin+len(p.Pix):])
}

// Fill sets every value, and the padding to 0.
func (p *Plane) Fill(value float32) {
	clear(p.Pix)
	p.FillRect(0, 0, p.Width, p.Height, value)
}

// FillRect sets the values from (left, top) up to (right, bottom).
func (p *Plane) FillRect(left, top, right, bottom int, value float32) {
	for y := top; y < bottom; y++ {
		row := p.Row(y)[left:right]
		vec.Affine(row, row, 0, value)
	}
}

// Moments isolates p, and returns the mean and the variance of its values.
func (p *Plane) Moments() (mean, variance float32) {
	p.Isolate()
	count := float32(p.Width * p.Height)
	mean = vec.Sum(p.Pix) / count
	return mean, max(vec.Dot(p.Pix, p.Pix)/count-float32(mean*mean), 0)
}

// Magnitude sets p to the absolute values of another plane.
func (p *Plane) Magnitude(src *Plane) {
	clear(p.Pix)
	vec.AbsDiff(p.Pix, p.Pix, src.Pix)
}
