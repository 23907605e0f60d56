package shape

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"go.yaml.in/yaml/v4"
)

// MaxCorners is the most corners that a polygon may have.
const MaxCorners = 256

// Polygon is a closed outline, by its corners in order. Where it crosses itself, what it
// goes round twice is outside.
type Polygon []Point

// Point is an x and a y.
type Point [2]float64

// UnmarshalYAML reads [x, y] or {x: x, y: y}.
func (p *Point) UnmarshalYAML(node *yaml.Node) error {
	var pair []*float64
	var named map[string]*float64
	if node.Decode(&named) == nil && len(named) == 2 {
		pair = []*float64{named["x"], named["y"]}
	} else if node.Decode(&pair) != nil {
		pair = nil
	}
	if len(pair) != 2 || slices.Contains(pair, nil) {
		return errors.New("a polygon's corner must be two numbers, such as [0.5, 0.25]")
	}
	*p = Point{*pair[0], *pair[1]}
	return nil
}

func (p Polygon) validate() error {
	if len(p) < 3 || len(p) > MaxCorners {
		return fmt.Errorf("has %d corners; a polygon has from 3 to %d", len(p), MaxCorners)
	}
	for _, corner := range p {
		if inside := min(corner[0], corner[1]) >= 0 && max(corner[0], corner[1]) <= 1; !inside {
			return fmt.Errorf("has a corner at %v, %v; it must lie inside the picture, whose sides count as 1", corner[0], corner[1])
		}
	}
	for b := range p.boxes {
		if b.right-b.left > slack && b.bottom-b.top > slack {
			return nil
		}
	}
	return fmt.Errorf("is empty: its %d corners enclose nothing", len(p))
}

// boxes slices the polygon into thin bands. No band has a corner within it, so its width
// at half its height gives its area.
func (p Polygon) boxes(yield func(box) bool) {
	const thickest = 1.0 / 2048
	var levels, crossings []float64
	for _, corner := range p {
		levels = append(levels, corner[1])
	}
	slices.Sort(levels)
	for i, end := range levels[1:] {
		for top, bottom := levels[i], 0.0; top < end; top = bottom {
			bottom = min(math.Floor(top/thickest+1)*thickest, end)
			crossings = p.appendCrossings(crossings[:0], (top+bottom)/2)
			for pair := range slices.Chunk(crossings, 2) {
				if !yield(box{pair[0], top, pair[1], bottom}) {
					return
				}
			}
		}
	}
}

// appendCrossings appends, from left to right, each x at which the outline crosses y.
func (p Polygon) appendCrossings(xs []float64, y float64) []float64 {
	from := p[len(p)-1]
	for _, to := range p {
		if (from[1] <= y) != (to[1] <= y) {
			xs = append(xs, from[0]+(to[0]-from[0])*(y-from[1])/(to[1]-from[1]))
		}
		from = to
	}
	slices.Sort(xs)
	return xs
}
