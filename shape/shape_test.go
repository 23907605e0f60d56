package shape_test

import (
	"bytes"
	"encoding/json"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/shape"
)

func area(s shape.Shape, columns, rows int) (sum float64) {
	cover := s.Cover(columns, rows)
	for y := range rows {
		for x := range columns {
			sum += float64(cover.At(x, y))
		}
	}
	return sum / float64(columns*rows)
}

// painted is a 64x48 picture with one colour in the box and another around it.
func painted(box image.Rectangle, inside, outside color.Color) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, 64, 48))
	for i := range 64 * 48 {
		if x, y := i%64, i/64; image.Pt(x, y).In(box) {
			picture.Set(x, y, inside)
		} else {
			picture.Set(x, y, outside)
		}
	}
	return picture
}

func TestTheThreeKindsCoverTheSameCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		left, top := rapid.IntRange(0, 63).Draw(t, "left"), rapid.IntRange(0, 47).Draw(t, "top")
		box := image.Rect(left, top, rapid.IntRange(left+1, 64).Draw(t, "right"), rapid.IntRange(top+1, 48).Draw(t, "bottom"))
		x0, y0, x1, y1 := float64(left)/64, float64(top)/48, float64(box.Max.X)/64, float64(box.Max.Y)/48
		columns, rows := rapid.IntRange(1, 90).Draw(t, "columns"), rapid.IntRange(1, 90).Draw(t, "rows")
		want := shape.Shape{X: x0, Y: y0, Width: x1 - x0, Height: y1 - y0}.Cover(columns, rows)
		for _, s := range []shape.Shape{
			{Polygon: shape.Polygon{{x0, y0}, {x1, y0}, {x1, y1}, {x0, y1}}},
			{Polygon: shape.Polygon{{x0, y0}, {x0, y1}, {x1, y1}, {x1, y0}, {x0, y0}}},
			{Image: shape.NewImage(painted(box, color.White, color.Black))},
		} {
			got := s.Cover(columns, rows)
			if err := s.Validate(); err != nil || got.Bounds != want.Bounds {
				t.Fatalf("bounds %v, %v; want %v", got.Bounds, err, want.Bounds)
			}
			for i := range columns * rows {
				if x, y := i%columns, i/columns; math.Abs(float64(got.At(x, y)-want.At(x, y))) > 1e-5 {
					t.Fatalf("cell %d,%d is %v covered; want %v", x, y, got.At(x, y), want.At(x, y))
				}
			}
		}
	})
}

func TestATriangleCoversItsArea(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var p [3]shape.Point
		for i := range p {
			p[i] = shape.Point{rapid.Float64Range(0, 1).Draw(t, "x"), rapid.Float64Range(0, 1).Draw(t, "y")}
		}
		want := math.Abs((p[1][0]-p[0][0])*(p[2][1]-p[0][1])-(p[2][0]-p[0][0])*(p[1][1]-p[0][1])) / 2
		if got := area(shape.Shape{Polygon: p[:]}, 40, 30); math.Abs(got-want) > 1e-6 {
			t.Fatalf("it covers %v; want %v", got, want)
		}
	})
	if got := area(shape.Shape{Polygon: shape.Polygon{{0, 0}, {1, 1}, {1, 0}, {0, 1}}}, 9, 7); math.Abs(got-0.5) > 1e-6 {
		t.Errorf("a bow tie covers %v", got)
	}
}

func TestRoundingDoesNotReachIntoTheNextCell(t *testing.T) {
	if got := (shape.Shape{X: 0.1, Y: 0.7, Width: 0.2, Height: 0.3}).Cover(160, 120).Bounds; got != image.Rect(16, 84, 48, 120) {
		t.Error(got)
	}
}

func TestCellsTileThePicture(t *testing.T) {
	var cells shape.Cells
	if err := cells.UnmarshalText([]byte("7 × 3")); err != nil {
		t.Fatal(err)
	}
	names, total := "", 0.0
	for name, cell := range cells.All() {
		if names, total = names+name+" ", total+area(cell, 80, 60); cell.Validate() != nil {
			t.Error(name, cell.Validate())
		}
	}
	if !strings.HasPrefix(names, "r1c1 r1c2 ") || !strings.HasSuffix(names, " r3c7 ") || math.Abs(total-1) > 1e-6 {
		t.Errorf("%s cover %v", names, total)
	}
	for _, text := range []string{"", "4", "4x0", "-4x3", "4x3x2", "1.5x2", "99999999999x9"} {
		if cells.UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q gave %v", text, cells)
		}
	}
}

func save(t *testing.T, name string, picture image.Image, encode func(io.Writer, image.Image) error) string {
	t.Helper()
	var file bytes.Buffer
	path := filepath.Join(t.TempDir(), name)
	if err := encode(&file, picture); err != nil || os.WriteFile(path, file.Bytes(), 0o600) != nil {
		t.Fatal("cannot save ", name, err)
	}
	return path
}

func TestImagesAsPeopleSaveThemGiveOneShape(t *testing.T) {
	box := image.Rect(16, 8, 48, 32)
	clean := painted(box, color.White, color.Black)
	deep := image.NewGray16(clean.Rect)
	for i := range 64 * 48 {
		deep.Set(i%64, i/64, clean.At(i%64, i/64))
	}
	for _, path := range []string{
		save(t, "a mask, final.PNG", clean, png.Encode),
		save(t, "sixteen-bits.png", deep, png.Encode),
		save(t, "on-nothing.png", painted(box, color.White, color.NRGBA{255, 255, 255, 0}), png.Encode),
		save(t, "greys.png", painted(box, color.Gray{200}, color.Gray{60}), png.Encode),
		save(t, "mask.jpeg", clean, func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) }),
		save(t, "mask.gif", clean, func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) }),
		save(t, "mask.tif", clean, func(w io.Writer, m image.Image) error { return tiff.Encode(w, m, nil) }),
		save(t, "mask.bmp", clean, bmp.Encode),
	} {
		if got, err := shape.Parse(path); err != nil || got.Image != shape.NewImage(clean) {
			t.Errorf("%s is another shape: %v", filepath.Base(path), err)
		}
	}
}

func TestBadShapesAreRefusedWithTheCause(t *testing.T) {
	text := func(w io.Writer, _ image.Image) error { _, err := io.WriteString(w, "no picture"); return err }
	for typed, want := range map[string]string{
		"0,0,0,1":                       "must have an area",
		"0,0,0,0":                       "is empty",
		"0.5,0,0.6,1":                   "inside the picture",
		"10,20,300,200":                 "sides count as 1",
		"0,0,NaN,1":                     "must have an area",
		"0,0,1":                         "X,Y,WIDTH,HEIGHT",
		"0;0;0.5;1":                     "X,Y,WIDTH,HEIGHT",
		"0,0,0,5,1":                     "X,Y,WIDTH,HEIGHT",
		"0,0,1,0,1,1.5":                 "corner at 1, 1.5",
		"0,0,1,0,NaN,1":                 "corner at NaN",
		"0.1,0.1,0.4,0.4,0.7,0.7":       "enclose nothing",
		strings.Repeat("0,", 599) + "1": "has 300 corners",
		"nowhere.png":                   "nowhere.png: no such file",

		save(t, "black.png", painted(image.Rectangle{}, nil, color.Gray{1}), png.Encode): "no white",
		save(t, "wide.png", image.NewGray(image.Rect(0, 0, 9000, 1)), png.Encode):        "9000x1 pixels",
		save(t, "text.png", nil, text): "not a PNG",
	} {
		if _, err := shape.Parse(typed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: %v; want %q", typed, err, want)
		}
	}
}

func TestShapesSurviveYAMLAndJSON(t *testing.T) {
	shapes := []shape.Shape{
		{X: 0.1, Width: 1.0 / 3, Height: 1},
		{Polygon: shape.Polygon{{0, 0}, {1, 1.0 / 7}, {0.5, 1}}},
		{Image: shape.NewImage(painted(image.Rect(3, 5, 9, 40), color.White, color.Black))},
	}
	for name, format := range map[string]struct {
		marshal   func(any) ([]byte, error)
		unmarshal func([]byte, any) error
	}{"YAML": {yaml.Marshal, yaml.Unmarshal}, "JSON": {json.Marshal, json.Unmarshal}} {
		var got []shape.Shape
		text, err := format.marshal(shapes)
		if err != nil || format.unmarshal(text, &got) != nil || !reflect.DeepEqual(got, shapes) {
			t.Errorf("%s gave %v, %v, from:\n%s", name, got, err, text)
		}
	}
}
