package plane

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

// filled returns a plane of f's values, with junk wherever the picture is not.
func filled(width, height int, f func(x, y int) float32) *Plane {
	p := New(width, height)
	for i := range p.memory {
		p.memory[i] = 1e6
	}
	for y := range height {
		for x := range width {
			p.Row(y)[x] = f(x, y)
		}
	}
	return p
}

func speckle(x, y int) float32 { return float32((x*31+y*17+x*y)%23) / 23 }

func TestBlurAndErodeSeeNoJunk(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(1, 40).Draw(t, "width"), rapid.IntRange(1, 12).Draw(t, "height")
		blurred, eroded := filled(width, height, speckle), filled(width, height, speckle)
		blurred.Blur(Binomial9, filled(width, height, speckle))
		eroded.Erode(filled(width, height, speckle))
		for y := range height {
			for x := range width {
				var sum, least float32 = 0, 1
				for j := max(y-4, 0); j < min(y+5, height); j++ {
					for i := max(x-4, 0); i < min(x+5, width); i++ {
						sum += Binomial9[i-x+4] * Binomial9[j-y+4] * speckle(i, j)
						if max(i-x, x-i, j-y, y-j) <= 1 {
							least = min(least, speckle(i, j))
						}
					}
				}
				if math.Abs(float64(blurred.At(x, y)-sum)) > 1e-5 || eroded.At(x, y) != least {
					t.Fatalf("at (%d, %d): %v and %v, want %v and %v", x, y, blurred.At(x, y), eroded.At(x, y), sum, least)
				}
			}
		}
	})
}

// Away from the edges a slope survives both ways, if the levels are aligned.
func TestLevelsShareTheirCentre(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(40, 70).Draw(t, "width"), rapid.IntRange(40, 70).Draw(t, "height")
		slope := func(x, y int) float32 { return float32(x + 3*y) }
		p := NewPyramid(width, height, 3)
		p[0] = filled(width, height, slope)
		scaler, back := NewScaler(p), p[0].Like()
		scaler.Build(p, 0)
		scaler.Expand(back, 0, p[2], 2)
		x, y := rapid.IntRange(13, width-14).Draw(t, "x"), rapid.IntRange(13, height-14).Draw(t, "y")
		if want := slope(x, y); math.Abs(float64(back.At(x, y)-want)) > 1e-3 || math.Abs(float64(scaler.At(p, 2, x, y)-want)) > 1e-3 {
			t.Fatalf("expanded %v, interpolated %v, want %v", back.At(x, y), scaler.At(p, 2, x, y), want)
		}
	})
}
