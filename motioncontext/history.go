package motioncontext

import (
	"math"

	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
	"github.com/kinesix/kinesix/saliency"
)

const (
	// Time passes in ticks, whatever the frame rate. A step is a sixth of a second.
	ticksPerSecond = 30
	ticksPerStep   = 5
	steps          = 3
	// longestStutter is how many seconds of repeated frames are not yet a standstill.
	longestStutter = 0.15

	// blocksPerSide is about how many blocks span the picture's shorter side.
	blocksPerSide = 15
	directions    = 8
)

// The vector fields whose directions are counted. Each has a layer for each direction,
// clockwise from rightward.
const (
	velocity = iota
	gradientOfVX
	gradientOfVY
	gradientOfLuminance
	fields
	layers = fields * directions
)

// History holds the last half second of one source. The zero value is empty.
type History struct {
	vx, vy, luminance, dx, dy *plane.Plane
	// block is the side of a block in the field's cells. A layer is rows of blocks, stride apart.
	block, columns, rows, stride int
	// fine has each layer at the field's full width, and then halved in turn.
	fine [][]float32

	// ticks has all layers for each tick of the latest step, and sums the total over the step
	// that ended at each tick. Both are rings.
	ticks []float32
	sums  [(steps-1)*ticksPerStep + 1][]float32

	tick   int     // that the last frame belongs to
	frames float32 // in that tick; 0 if the history is empty
	time   float64 // of the last frame that was counted
}

// Reset forgets the past, as after a cut.
func (h *History) Reset() { h.frames = 0 }

// Add takes the next frame that has motion. Until half a second has passed, the first frame
// also stands for the time before it, and any frame stands for the gap since the last.
func (h *History) Add(field *saliency.Field, change saliency.Change, time float64) {
	if h.vx == nil || h.vx.Width != field.Width || h.vx.Height != field.Height {
		h.resize(field.Width, field.Height)
	}
	if change == saliency.Repeat && h.frames > 0 && time-h.time < longestStutter {
		return // the next real frame tells what moved in this time
	}
	current := h.measure(field)
	passed := math.Round(time*ticksPerSecond) - math.Round(h.time*ticksPerSecond)
	if h.time = time; h.frames == 0 || passed > steps*ticksPerStep {
		// The rings' turns follow the clock, so that rounding does not depend on where a run began.
		passed, h.tick = steps*ticksPerStep, int(math.Mod(math.Abs(math.Round(time*ticksPerSecond)), ticksPerStep))
	}
	if passed == 0 {
		h.frames++
		mean := h.tickLayers()
		vec.Combine(mean, mean, current, 1-1/h.frames, 1/h.frames)
		h.sumStep()
	}
	for range int(passed) {
		h.tick, h.frames = h.tick+1, 1
		copy(h.tickLayers(), current)
		h.sumStep()
	}
}

func (h *History) size() int { return layers * h.rows * h.stride }

func (h *History) tickLayers() []float32 { return h.ticks[h.tick%ticksPerStep*h.size():][:h.size()] }

func (h *History) sumStep() {
	vec.Convolve(h.sums[h.tick%len(h.sums)], h.ticks, h.size(), []float32{1, 1, 1, 1, 1})
}

func (h *History) resize(width, height int) {
	*h = History{}
	plane.New(width, height).Allocate(&h.vx, &h.vy, &h.luminance, &h.dx, &h.dy)
	halvings := min(max(int(math.Round(math.Log2(float64(min(width, height))/blocksPerSide))), 0), 4)
	h.block = 1 << halvings
	h.columns, h.rows, h.stride = (width+h.block-1)/h.block, (height+h.block-1)/h.block, (width+15)/16*16/h.block
	for i := range halvings + 1 {
		h.fine = append(h.fine, make([]float32, h.size()*h.block>>i+1)) // vec.Decimate reads one value more
	}
	h.ticks = make([]float32, ticksPerStep*h.size())
	for i := range h.sums {
		h.sums[i] = make([]float32, h.size())
	}
}

// measure returns the layers of one frame: the sum over each block.
func (h *History) measure(field *saliency.Field) []float32 {
	// Velocities are in blocks a second and gradients per block, so the grid does not matter.
	block := float32(h.block)
	speed := float32(1/field.Seconds) / block
	for y := range field.Height {
		at := y * field.Stride
		vec.Affine(h.vx.Row(y), field.RelativeX[at:], speed, 0)
		vec.Affine(h.vy.Row(y), field.RelativeY[at:], speed, 0)
		copy(h.luminance.Row(y), field.Luminance[at:])
	}
	clear(h.fine[0])
	h.count(velocity, h.vx, h.vy, field)
	for i, p := range []*plane.Plane{h.vx, h.vy, h.luminance} {
		p.Extend()
		vec.Combine(h.dx.Pix, p.Shifted(1, 0), p.Shifted(-1, 0), block/2, -block/2)
		vec.Combine(h.dy.Pix, p.Shifted(0, 1), p.Shifted(0, -1), block/2, -block/2)
		h.count(gradientOfVX+i, h.dx, h.dy, field)
	}
	for i, halved := range h.fine[1:] {
		vec.Decimate(halved[:len(halved)-1], h.fine[i], []float32{1, 1})
	}
	return h.fine[len(h.fine)-1][:h.size()]
}

// count adds each visible vector to the layers of its direction, in its row of blocks.
func (h *History) count(which int, xs, ys *plane.Plane, field *saliency.Field) {
	width := h.stride * h.block
	layer, used := h.rows*width, min(plane.WholeVectors(field.Width), field.Stride)
	for y := range field.Height {
		to := h.fine[0][which*directions*layer+y/h.block*width:]
		vec.Orient(to[:used], to[layer:], to[2*layer:], to[3*layer:], to[4*layer:], to[5*layer:], to[6*layer:], to[7*layer:],
			xs.Pix[y*xs.Stride:], ys.Pix[y*ys.Stride:], field.Visible[y*field.Stride:])
	}
}
