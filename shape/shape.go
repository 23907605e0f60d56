package shape

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Shape is a rectangle, unless it has a Polygon or an Image.
type Shape struct {
	X      float64 `yaml:"x,omitempty"      json:"x,omitempty"`
	Y      float64 `yaml:"y,omitempty"      json:"y,omitempty"`
	Width  float64 `yaml:"width,omitempty"  json:"width,omitempty"`
	Height float64 `yaml:"height,omitempty" json:"height,omitempty"`

	Polygon Polygon `yaml:"polygon,omitempty,flow" json:"polygon,omitempty"`
	Image   Image   `yaml:"image,omitempty"        json:"image,omitzero"`
}

// slack forgives the rounding in sums such as 0.7 + 0.3.
const slack = 1e-9

// Parse reads a shape as it is typed on a command line: X,Y,WIDTH,HEIGHT, or the X,Y of
// each of a polygon's corners, or the path of an image, which is then read. Any error
// is as from Validate.
func Parse(text string) (Shape, error) {
	var numbers []float64
	for field := range strings.SplitSeq(text, ",") {
		number, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil {
			numbers = nil
			break
		}
		numbers = append(numbers, number)
	}
	var s Shape
	switch count := len(numbers); {
	case count == 4:
		s = Shape{X: numbers[0], Y: numbers[1], Width: numbers[2], Height: numbers[3]}
	case count > 4 && count%2 == 0:
		for pair := range slices.Chunk(numbers, 2) {
			s.Polygon = append(s.Polygon, Point(pair))
		}
	case count == 0 && namesFile.MatchString(text):
		s.Image.source = text
		if err := s.Image.Load(""); err != nil {
			return s, err
		}
	default:
		return s, errors.New("must be X,Y,WIDTH,HEIGHT, such as 0,0,0.5,1, or the X,Y of three or more corners, or an image file")
	}
	return s, s.Validate()
}

// Validate returns an error, worded to follow the shape's name, unless the shape is of
// one kind, has an area and lies inside the picture.
func (s Shape) Validate() error {
	rectangle := s.X != 0 || s.Y != 0 || s.Width != 0 || s.Height != 0
	polygon, image := len(s.Polygon) > 0, !s.Image.IsZero()
	switch {
	case rectangle && (polygon || image), polygon && image:
		return errors.New("is more than one shape; give it a rectangle, a polygon or an image")
	case polygon:
		return s.Polygon.validate()
	case image:
		return s.Image.validate()
	case !rectangle:
		return errors.New("is empty; give it a width and a height, a polygon or an image")
	case s.X >= 0 && s.Y >= 0 && s.Width > slack && s.Height > slack && s.X+s.Width <= 1+slack && s.Y+s.Height <= 1+slack:
		return nil
	}
	return fmt.Errorf("has x %v, y %v, width %v, height %v; it must have an area and lie inside the picture, whose sides count as 1",
		s.X, s.Y, s.Width, s.Height)
}

// box is a rectangle by its edges.
type box struct{ left, top, right, bottom float64 }

// boxes cuts the shape into rectangles that do not overlap.
func (s Shape) boxes() iter.Seq[box] {
	switch {
	case len(s.Polygon) > 0:
		return s.Polygon.boxes
	case !s.Image.IsZero():
		return s.Image.boxes
	}
	return slices.Values([]box{{s.X, s.Y, s.X + s.Width, s.Y + s.Height}})
}
