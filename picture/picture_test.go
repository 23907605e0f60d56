package picture_test

import (
	"fmt"
	"image"
	"image/color"
	"testing"

	"github.com/kinesix/kinesix/picture"
)

// A phone stores a portrait clip on its side, and says how to turn it.
func Example() {
	var frame picture.Frame
	frame.SetImage(image.NewGray(image.Rect(0, 0, 1920, 1080)))
	frame.Orientation = picture.Clockwise
	fmt.Println(frame.Size())
	// Output: 1080 1920
}

func TestUpright(t *testing.T) {
	stored := image.NewGray(image.Rect(5, 5, 8, 7))
	copy(stored.Pix, "abcdef")
	for _, c := range []struct {
		orientation picture.Orientation
		aspect      float64
		want        string
	}{
		{0, 0, "abc/def/"},
		{picture.FlipX, 0, "cba/fed/"},
		{picture.Clockwise, 0, "da/eb/fc/"},
		{picture.HalfTurn, 0, "fed/cba/"},
		{picture.Anticlockwise, 0, "cf/be/ad/"},
		{0, 2, "aabbcc/ddeeff/"},
		{picture.Clockwise, 2, "da/da/eb/eb/fc/fc/"},
	} {
		var frame picture.Frame
		frame.SetImage(stored)
		frame.Orientation, frame.PixelAspect = c.orientation, c.aspect
		width, height := frame.Size()
		shown := image.NewRGBA(image.Rect(0, 0, width, height))
		frame.Upright(shown)
		got := ""
		for y := range height {
			for x := range width {
				got += string(shown.RGBAAt(x, y).G)
			}
			got += "/"
		}
		if got != c.want {
			t.Errorf("orientation %d, aspect %v: got %s, want %s", c.orientation, c.aspect, got, c.want)
		}
	}
}

func TestPixelsAreBlueGreenRed(t *testing.T) {
	img := image.NewRGBA(image.Rect(0, 0, 1, 1))
	img.SetRGBA(0, 0, color.RGBA{R: 'r', G: 'g', B: 'b', A: 255})
	var frame picture.Frame
	if frame.SetImage(img); string(frame.Pix) != "bgr" {
		t.Errorf("got %q", frame.Pix)
	}
}

func TestValidateRefusesWhatCannotBeAnalysed(t *testing.T) {
	for name, frame := range map[string]picture.Frame{
		"empty":         {},
		"short":         {Width: 2, Height: 2, Pix: make([]byte, 11)},
		"too wide":      {Width: picture.MaxSide + 1, Height: 1, Pix: make([]byte, 3*(picture.MaxSide+1))},
		"shown too big": {Width: 1, Height: 1, Pix: make([]byte, 3), PixelAspect: 1e6},
	} {
		if frame.Validate() == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}
