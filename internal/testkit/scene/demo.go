package scene

import "math"

// Demo is three balls on different paths over a landscape that pans slowly.
func Demo(width, height, frames int) Scene {
	bounce := func(t float64) (float64, float64) {
		return 0.5 * math.Sin(0.9*t-1.2), -0.3 + 0.3*math.Abs(math.Sin(1.7*t))
	}
	orbit := func(t float64) (float64, float64) { return -0.3 + 0.16*math.Cos(2.4*t), 0.2 + 0.16*math.Sin(2.4*t) }
	swing := func(t float64) (float64, float64) { return 0.32 + 0.18*math.Sin(2.2*t), 0.12 + 0.2*math.Cos(1.3*t) }
	return Scene{Width: width, Height: height, Rate: 30, Frames: frames, Layers: []Layer{
		{Paint: landscape(), Path: Drift(0, 0, -0.015, 0)},
		{Paint: Mottled(3, Colour{0.85, 0.3, 0.2}, 0.7), Path: bounce, Radius: 0.1},
		{Paint: Mottled(4, Colour{0.25, 0.35, 0.8}, 0.8), Path: orbit, Radius: 0.09},
		{Paint: Mottled(5, Colour{0.6, 0.35, 0.7}, 0.8), Path: swing, Radius: 0.09},
	}}
}

func landscape() Paint {
	sky, ground := Mottled(1, Colour{0.62, 0.74, 0.86}, 0.1), Mottled(2, Colour{0.33, 0.48, 0.27}, 0.4)
	return func(x, y float64) Colour {
		const blend = 0.006
		height := clamp((y + 0.12 - 0.05*math.Sin(4*x) - 0.02*math.Sin(11*x+1)) / blend)
		above, below := sky(x, y), ground(x, y)
		for i := range above {
			above[i] = below[i] + height*(above[i]-below[i])
		}
		return above
	}
}
