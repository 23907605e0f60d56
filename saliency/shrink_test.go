package saliency

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/picture"
)

func shrunk(t rapid.TB, frame *picture.Frame) *Grid {
	var grid Grid
	if err := NewShrinker(Config{Grid: MinGrid}).Shrink(&grid, frame); err != nil {
		t.Fatal(err)
	}
	return &grid
}

func speckled(width, height int) *picture.Frame {
	var frame picture.Frame
	frame.Reset(width, height)
	_, _ = rand.NewChaCha8([32]byte{}).Read(frame.Pix)
	return &frame
}

func TestShrinkIsTheAreaAverage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		frame := speckled(rapid.IntRange(MinGrid, 200).Draw(t, "width"), rapid.IntRange(MinGrid, 200).Draw(t, "height"))
		got := shrunk(t, frame).planes[luminance]
		column, row := rapid.IntRange(0, got.Width-1).Draw(t, "column"), rapid.IntRange(0, got.Height-1).Draw(t, "row")
		overlap := func(pixel, pixels, cell, cells int) float64 {
			pitch := float64(pixels) / float64(cells)
			return max(0, min(float64(pixel+1), float64(cell+1)*pitch)-max(float64(pixel), float64(cell)*pitch)) / pitch
		}
		want := 0.0
		for y := range frame.Height {
			for x := range frame.Width {
				p := frame.Pix[3*(y*frame.Width+x):]
				want += overlap(x, frame.Width, column, got.Width) * overlap(y, frame.Height, row, got.Height) *
					(0.114*float64(p[0]) + 0.587*float64(p[1]) + 0.299*float64(p[2])) / 255
			}
		}
		if math.Abs(float64(got.At(column, row))-want) > 0.004 {
			t.Fatalf("%v, want %v", got.At(column, row), want)
		}
	})
}

func TestShrinkTurnsAsAPlayerDoes(t *testing.T) {
	for orientation := range picture.Orientation(8) {
		frame := speckled(96, 64)
		frame.Orientation = orientation
		width, height := frame.Size()
		canvas := image.NewRGBA(image.Rect(0, 0, width, height))
		frame.Upright(canvas)
		var upright picture.Frame
		upright.SetImage(canvas)

		got, want := shrunk(t, frame), shrunk(t, &upright)
		for i, p := range want.planes {
			for y := range p.Height {
				for x, value := range p.Row(y) {
					if got.planes[i].At(x, y) != value {
						t.Fatalf("orientation %d, plane %d differs at (%d, %d)", orientation, i, x, y)
					}
				}
			}
		}
	}
}

func TestGridCellsAreSquareAndFew(t *testing.T) {
	wide := speckled(64, 64)
	wide.PixelAspect = 2
	for _, c := range []struct {
		frame         *picture.Frame
		width, height int
	}{{wide, 64, 32}, {speckled(1, 1), 32, 32}, {speckled(picture.MaxSide, 1), 256, 1}} {
		if p := shrunk(t, c.frame).planes[0]; p.Width != c.width || p.Height != c.height {
			t.Errorf("%dx%d gives a %dx%d grid, want %dx%d", c.frame.Width, c.frame.Height, p.Width, p.Height, c.width, c.height)
		}
	}
}

func TestShrinkTakesFullPrecisionLuminanceUnclipped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		frame := speckled(rapid.IntRange(1, 200).Draw(t, "width"), rapid.IntRange(1, 200).Draw(t, "height"))
		frame.Orientation = picture.Orientation(rapid.IntRange(0, 7).Draw(t, "orientation"))
		want := shrunk(t, frame).planes[luminance]
		for p := range slices.Chunk(frame.Pix, 3) {
			frame.Luminance = append(frame.Luminance, 10*(0.114*float32(p[0])+0.587*float32(p[1])+0.299*float32(p[2]))/255-3)
		}
		got := shrunk(t, frame).planes[luminance]
		for y := range want.Height {
			for x, value := range want.Row(y) {
				if math.Abs(float64((got.At(x, y)+3)/10-value)) > 0.008 {
					t.Fatalf("(%d, %d) is %v for %v", x, y, got.At(x, y), value)
				}
			}
		}
	})
}
