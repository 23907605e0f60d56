package patch

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kinesix/kinesix/picture"
)

// Choice is a way of choosing patches.
type Choice string

// The paper's three ways.
const (
	// Centred takes patches whose centre of intensity is already at their middle.
	Centred Choice = "centred"
	// Random takes any patches. It is the control.
	Random Choice = "random"
	// Torus takes any patches and centres each by translating it on a torus, which
	// leaves a false edge where its sides met.
	Torus Choice = "torus"
)

// The limits on a patch's side. Past the largest, one of ICA's matrices takes 130 MB.
const (
	MinSize = 4
	MaxSize = 64
)

const (
	orientations = 8
	// perPixel is the fewest patches for each pixel of one. With fewer, ICA finds
	// single patches instead of filters.
	perPixel = 20
)

// Options say which patches to choose. The zero value gives the paper's.
type Options struct {
	// Size is a patch's side: 21 by default.
	Size int
	// Choice is Centred by default.
	Choice Choice
	// Radius is how near its middle a centred patch's centre lies: 0.05 pixel by default.
	Radius float64
	// Count is the most patches to take: 2.8 million by default.
	Count int
	// Turns flips and turns each patch at random, and uses up to all eight of its
	// orientations if there are fewer patches than Count.
	Turns bool
	Seed  uint64
}

func (o Options) withDefaults() Options {
	o.Size, o.Choice = cmp.Or(o.Size, 21), cmp.Or(o.Choice, Centred)
	o.Radius, o.Count = cmp.Or(o.Radius, 0.05), cmp.Or(o.Count, 2_800_000)
	return o
}

func (o Options) needed() int { return perPixel * o.Size * o.Size }

// Validate reports the first option that is out of range.
func (o Options) Validate() error {
	switch o = o.withDefaults(); {
	case o.Size < MinSize || o.Size > MaxSize:
		return fmt.Errorf("the patch size is %d; it must be from %d to %d", o.Size, MinSize, MaxSize)
	case !slices.Contains([]Choice{Centred, Random, Torus}, o.Choice):
		return fmt.Errorf("the choice of patches is %q; it must be centred, random or torus", o.Choice)
	case !(o.Radius > 0 && o.Radius <= MaxSize):
		return fmt.Errorf("the radius is %v; it must be above 0 and at most %d", o.Radius, MaxSize)
	case o.Count < o.needed():
		return fmt.Errorf("%d patches are too few for %d filters; ask for at least %d", o.Count, o.Size*o.Size, o.needed())
	}
	return nil
}

// Set is patches in a random order. It holds the pictures and 12 bytes for each
// position, and implements ica.Data.
type Set struct {
	// Found is the number of positions that there were to choose from.
	Found int

	options Options
	images  []*Image
	places  []place
	count   int
	turned  [orientations][]uint16 // where each pixel comes from
}

type place struct {
	image, corner uint32
	dx, dy        uint8 // on the torus
	orientation   picture.Orientation
}

// Choose draws patches evenly from all those of the pictures that qualify. It
// fails if there are under 20 for each pixel of a patch.
func Choose(ctx context.Context, images []*Image, options Options) (*Set, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	s := &Set{options: options.withDefaults(), images: images}
	random := rand.New(rand.NewPCG(options.Seed, 1))
	for i := range images {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.drawFrom(i, random)
	}
	if s.Found < s.options.needed() {
		return nil, fmt.Errorf("found %d %s patches, and at least %d are needed: add pictures or use smaller patches", s.Found, s.options.Choice, s.options.needed())
	}
	if s.options.Choice == Torus {
		s.centreOnTorus()
	}
	random.Shuffle(len(s.places), func(i, j int) { s.places[i], s.places[j] = s.places[j], s.places[i] })
	s.orient(random)
	return s, nil
}

// drawFrom offers a picture's patches to the set, which stays an even sample of all so far.
func (s *Set) drawFrom(image int, random *rand.Rand) {
	m, radius := s.images[image], math.Inf(1)
	if s.options.Choice == Centred {
		radius = s.options.Radius
	}
	for x, y := range m.Positions(s.options.Size, radius) {
		p := place{image: uint32(image), corner: uint32(y*m.Width + x)}
		if s.Found++; s.Found <= s.options.Count {
			s.places = append(s.places, p)
		} else if i := random.IntN(s.Found); i < len(s.places) {
			s.places[i] = p
		}
	}
}

func (s *Set) centreOnTorus() {
	for i, p := range s.places {
		m := s.images[p.image]
		dx, dy := m.torusShift(int(p.corner)%m.Width, int(p.corner)/m.Width, s.options.Size)
		s.places[i].dx, s.places[i].dy = uint8(dx), uint8(dy)
	}
}

func (s *Set) orient(random *rand.Rand) {
	size := s.options.Size
	for o := range s.turned {
		origin, right, down := picture.Orientation(o).Steps(size, size, size)
		for i := range size * size {
			s.turned[o] = append(s.turned[o], uint16(origin+i%size*right+i/size*down))
		}
	}
	s.count = len(s.places)
	if s.options.Turns {
		s.count = min(s.options.Count, orientations*len(s.places))
		for i := range s.places {
			s.places[i].orientation = picture.Orientation(random.IntN(orientations))
		}
	}
}

// Dims returns the number of patches and of the pixels in each.
func (s *Set) Dims() (patches, pixels int) { return s.count, s.options.Size * s.options.Size }

// Block fills dst with whole patches, row by row, starting with number first. It is
// safe for concurrent use.
func (s *Set) Block(dst []float32, first int) {
	size := s.options.Size
	stored := make([]uint16, size*size)
	for i := first; len(dst) > 0; i, dst = i+1, dst[len(stored):] {
		p, round := s.places[i%len(s.places)], i/len(s.places)
		s.fetch(stored, p)
		out := dst[:len(stored)]
		for j, from := range s.turned[(int(p.orientation)+round)%orientations][:len(out)] {
			out[j] = float32(stored[from])
		}
	}
}

// fetch copies a patch as it is stored. Its rows are seldom in the cache, and a loop
// that only copies lets the processor load several of them at once.
func (s *Set) fetch(dst []uint16, p place) {
	size, m := s.options.Size, s.images[p.image]
	for y := range size {
		from := y + int(p.dy)
		if from >= size {
			from -= size
		}
		row, out := m.Pix[int(p.corner)+from*m.Width:][:size], dst[y*size:]
		if n := copy(out, row[p.dx:]); n < size {
			copy(out[n:size], row)
		}
	}
}
