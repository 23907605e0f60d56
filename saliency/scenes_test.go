package saliency_test

import (
	"image"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/saliency"
)

// conditions are what a camera does to a scene, none of which is motion.
func conditions() map[string][]effect {
	return map[string][]effect{
		"sensor noise":    {noise(1)},
		"night":           {dimmed(0.3), noise(4)},
		"very dark":       {dimmed(0.08)},
		"mains flicker":   {mains(0.05, 0), noise(1)},
		"rolling bands":   {mains(0.1, 0.025), noise(1)},
		"bands at night":  {dimmed(0.3), mains(0.1, 0.025), noise(3)},
		"rising exposure": {lit(func(frame, _ int) float64 { return 0.4 * math.Pow(1.025, float64(frame)) }), noise(1)},
		"half black":      {dimmed(0.3), noise(4), func(_, x, y int, value float64) float64 { return value * float64(min((x+y)/150, 1)) }},
	}
}

func TestStillIsZero(t *testing.T) {
	conditions := conditions()
	conditions["ticking clock"] = []effect{noise(1), written(image.Rect(10, 8, 60, 14), func(frame int) int { return frame / 15 })}
	for name, effects := range conditions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for i, r := range readAll(t, filmed(film(40, ground(1, 0, 0)), effects...)) {
				moves := func(p saliency.Point) bool {
					return p.VX != 0 || p.VY != 0 || p.Channels != [saliency.Channels]float32{}
				}
				if r.amount != (saliency.Amount{}) || r.background != (saliency.Background{}) || slices.ContainsFunc(r.points, moves) || r.change == saliency.Cut {
					t.Errorf("frame %d: change %v, %+v, %+v", i+1, r.change, r.amount, r.background)
				}
			}
		})
	}
}

func TestMoversKeepTheirSpeed(t *testing.T) {
	for name, effects := range conditions() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			readsRightward(t, readAll(t, filmed(film(40, ground(1, 0, 0), ball(0.1, -0.25, cellsPerFrame, 0)), effects...)), 1, 0.2)
		})
	}
	t.Run("slow", func(t *testing.T) {
		readsRightward(t, readAll(t, filmed(film(40, ground(1, 0, 0), ball(0, 0, 0.15*cellsPerFrame, 0)), noise(1))), 0.15, 0.2)
	})
}

func TestAPanKeepsItsSpeed(t *testing.T) {
	for name, effects := range conditions() {
		if name == "half black" { // its edge stays put
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			all := readAll(t, filmed(film(35, ground(1, cellsPerFrame, 0)), effects...))
			readsRightward(t, all, 1, 0.15)
			expect(t, "the background's vx", median(each(all, func(r reading) float32 { return r.background.VX })), 30, 3)
			expect(t, "the moving share", median(each(all, func(r reading) float32 { return r.amount.Moving })), 0, 0)
		})
	}
}

func TestAMoverIsSeenSoonAfterALongQuiet(t *testing.T) {
	const quiet = 30
	mover := ball(0, 0, 0, 0)
	mover.Path = func(t float64) (float64, float64) { return max(t-quiet/30.0, 0) * cellsPerFrame, 0 }
	for name, effects := range conditions() {
		all := readAll(t, filmed(film(quiet+8, ground(1, 0, 0), mover), effects...))
		if first := 1 + slices.IndexFunc(all, func(r reading) bool { return r.amount.Moving > 0 }); name != "half black" && (first <= quiet || first > quiet+6) {
			t.Errorf("%s: motion from frame %d is first seen in frame %d", name, quiet+1, first)
		}
	}
}

func TestWhatIsFixedToThePictureIsLeftOut(t *testing.T) {
	everything, clock := image.Rect(0, 0, 160, 120), image.Rect(10, 8, 70, 15)
	pillars, letterbox, window := image.Rect(21, 0, 139, 120), image.Rect(0, 20, 160, 100), image.Rect(45, 15, 115, 105)
	for name, c := range map[string]struct {
		effects        []effect
		masks          []saliency.Mask
		within, beside image.Rectangle
	}{
		"black bars":  {effects: []effect{framed(pillars, 0)}, within: pillars},
		"white bars":  {effects: []effect{framed(letterbox, 255), noise(1)}, within: letterbox},
		"grey frame":  {effects: []effect{framed(window, 90)}, within: window},
		"masked bars": {effects: []effect{framed(pillars, 0)}, within: pillars, masks: []saliency.Mask{{Width: 0.14, Height: 1}, {X: 0.86, Width: 0.14, Height: 1}}},
		"subtitles":   {effects: []effect{framed(letterbox, 0), written(image.Rect(30, 106, 130, 113), never)}, within: letterbox},
		"clock":       {effects: []effect{dimmed(0.6), written(clock, never), noise(1)}, within: everything, beside: clock},
		"mask":        {within: everything, beside: image.Rect(48, 36, 112, 84), masks: []saliency.Mask{{X: 0.3, Y: 0.3, Width: 0.4, Height: 0.4}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			all := readAll(t, filmed(film(20, ground(1, cellsPerFrame, 0)), c.effects...), c.masks...)
			readsRightward(t, all, 1, 0.1)
			for i, r := range all {
				expect(t, "the whole frame's vx", float64(r.amount.VX), 30, 3)
				for _, p := range r.points {
					if at := image.Pt(int(p.X), int(p.Y)); !at.In(c.within) || at.In(c.beside) {
						t.Errorf("frame %d has a sample at %v", i+1, at)
					}
				}
			}
		})
	}
}

func TestBarsHideNoCut(t *testing.T) {
	bars := framed(image.Rect(46, 0, 114, 120), 0)
	a, b := filmed(film(3, ground(1, 0.2, 0)), bars), filmed(film(2, ground(2, 0.2, 0)), bars)
	want := []saliency.Change{saliency.First, saliency.Continuous, saliency.Continuous, saliency.Cut, saliency.Continuous}
	if got := changes(newViewer(t, presets["default"]), slices.Concat(a, b)...); !slices.Equal(got, want) {
		t.Errorf("%v, want %v", got, want)
	}
}

func TestLightsSwitchedUnderFlickerAreFlagged(t *testing.T) {
	lamp := lit(func(frame, _ int) float64 { return 0.6 + 0.5*float64(frame/12%2) })
	for i, r := range readAll(t, filmed(film(30, ground(1, 0, 0)), lamp, mains(0.05, 0), noise(1)))[3:] {
		if frame := i + 4; (r.change == saliency.Lighting) != (frame%12 == 0) {
			t.Errorf("frame %d: change %v", frame, r.change)
		}
	}
}

func TestDriftingStripesAreMotion(t *testing.T) {
	for _, wavelength := range []float64{5, 7, 12, 20} {
		for _, heading := range [][2]float64{{1, 0}, {0, -1}} {
			stripes := func(x, y float64) scene.Colour {
				return scene.Grey(0.5 + 0.24*math.Sin(2*math.Pi*120*(x*heading[0]+y*heading[1])/wavelength))
			}
			path := scene.Drift(0, 0, heading[0]*cellsPerFrame, heading[1]*cellsPerFrame)
			for i, r := range readAll(t, render(film(12, scene.Layer{Paint: stripes, Path: path}))) {
				if along := float64(r.amount.VX)*heading[0] - float64(r.amount.VY)*heading[1]; r.change != saliency.Continuous || along < 15 {
					t.Errorf("wavelength %v, heading %v, frame %d: change %v, %.1f pixels a second", wavelength, heading, i+1, r.change, along)
				}
			}
		}
	}
}

func TestEveryMoverGetsSamples(t *testing.T) {
	movers := []struct{ x, y, speed, radius, contrast float64 }{{-0.4, 0.27, 1.5, 0.17, 0.7}, {0.4, -0.05, -0.75, 0.09, 0.7}, {-0.2, -0.33, 0.5, 0.075, 0.3}}
	for name, pan := range map[string]float64{"still camera": 0, "pan": 0.6 * cellsPerFrame} {
		layers := []scene.Layer{ground(1, 0, pan)}
		for i, m := range movers {
			paint := scene.Mottled(uint64(10+i), scene.Grey(0.45), m.contrast)
			layers = append(layers, scene.Layer{Paint: paint, Path: scene.Drift(m.x, m.y, m.speed*cellsPerFrame, 0), Radius: m.radius})
		}
		all := readAll(t, filmed(film(30, layers...), noise(1)))
		for i, m := range movers {
			hit := share(all, func(frame int, r reading) bool {
				return slices.ContainsFunc(r.points, func(p saliency.Point) bool {
					return math.Hypot(float64(p.X)-80-120*m.x-m.speed*float64(frame), float64(p.Y)-60+120*m.y) < 120*m.radius+2
				})
			})
			if hit < 0.8 {
				t.Errorf("%s: mover %d has a sample in %.0f%% of the frames", name, i, 100*hit)
			}
		}
	}
}

func TestAFollowedSubjectKeepsItsSamples(t *testing.T) {
	for i, r := range readAll(t, filmed(film(30, ground(1, 2*cellsPerFrame, 0), ball(0.05, 0, 0, 0)), noise(1))) {
		if on := shareWithin(r.points, 0.05, 0); on < 0.8 {
			t.Errorf("frame %d: %.0f%% of the samples are on it", i+1, 100*on)
		}
	}
}

func TestTheAmountGrowsWithTheArea(t *testing.T) {
	for _, radius := range []float64{0.1, 0.2, 0.35} {
		mover := ball(-0.1, 0, cellsPerFrame, 0)
		mover.Radius = radius
		all, area := readAll(t, filmed(film(15, ground(1, 0, 0), mover), noise(1))), math.Pi*radius*radius*120/160
		expect(t, "the speed", median(each(all, func(r reading) float32 { return r.amount.Speed })), 30*area, 0.25*30*area)
		expect(t, "the moving share", median(each(all, func(r reading) float32 { return r.amount.Moving })), area, 0.15*area+0.01)
	}
}

func TestTheBackgroundIsNotItsMovers(t *testing.T) {
	for name, c := range map[string]struct {
		ground scene.Layer
		vx     float64
	}{
		"a pan the other way": {ground(1, 1.5*cellsPerFrame, 0), 45},
		"a plain ground":      {scene.Layer{Paint: scene.Plain(scene.Grey(0.2))}, 0},
	} {
		for _, r := range readAll(t, render(film(10, c.ground, ball(0.2, 0, -cellsPerFrame, 0)))) {
			expect(t, name+": the background's vx", float64(r.background.VX), c.vx, 0.05*c.vx)
			expect(t, name+": the frame's vx", float64(r.amount.VX), 0.95*c.vx-0.05*30, 3)
		}
	}
}

func TestZoomAndRollAreBackground(t *testing.T) {
	const zoom, roll = 0.3, 9
	paint := ground(1, 0, 0).Paint
	var frames []*picture.Frame
	for i := range 12 {
		time := float64(i) / 30
		sin, cos := math.Sincos(roll * time * math.Pi / 180)
		scale := math.Exp(-zoom * time)
		turned := func(x, y float64) scene.Colour { return paint(scale*(cos*x+sin*y), scale*(cos*y-sin*x)) }
		frames = append(frames, render(film(1, scene.Layer{Paint: turned}))[0])
		frames[i].Time = time
	}
	for _, r := range readAll(t, frames) {
		expect(t, "the zoom", float64(r.background.Zoom), zoom, 0.1*zoom)
		expect(t, "the roll", float64(r.background.Roll), roll, 0.1*roll)
		expect(t, "the moving share", float64(r.amount.Moving), 0, 0)
	}
}

func TestOnlyTheStepDecidesWhatStandsOut(t *testing.T) {
	frames := filmed(film(8, ground(1, 0, 0), ball(0, 0, cellsPerFrame, 0)), noise(1))
	want := readAll(t, frames)
	for _, rate := range []float64{0.1, 240} {
		for i, frame := range frames {
			frame.Time = float64(i) / rate
		}
		for i, r := range readAll(t, frames) {
			expect(t, "the speed over that at 30 fps", float64(r.amount.Speed/want[i].amount.Speed), rate/30, rate/3000)
			if !slices.EqualFunc(r.points, want[i].points, func(a, b saliency.Point) bool { return a.X == b.X && a.Y == b.Y }) {
				t.Errorf("%v fps, frame %d: other points were drawn", rate, i+1)
			}
		}
	}
}

func TestSkippedFramesDoNotHideASlowMover(t *testing.T) {
	for speed, want := range map[float64]float64{0.25: 0.25, 0: 0} {
		frames := filmed(film(50, ground(1, 0, 0), ball(0, 0, speed*cellsPerFrame, 0)), noise(1))
		v := newViewer(t, presets["default"])
		v.see(frames[0])
		for i := 10; i < len(frames); i += 10 {
			v.Skip()
			v.see(frames[i-1])
			r := v.read(frames[i], i)
			expect(t, "a sample's vx", float64(r.points[5].VX/30), want, 0.3*want)
		}
	}
}

func TestOneSourceLeavesNoTraceInTheNext(t *testing.T) {
	first := filmed(film(20, ground(1, cellsPerFrame, 0)), mains(0.1, 0), written(image.Rect(10, 8, 70, 15), never), noise(5))
	next := filmed(film(20, ground(2, 0, 0), ball(-0.3, 0.3, 0.2*cellsPerFrame, 0)), noise(1))
	used, fresh := newViewer(t, presets["default"]).watch(first), newViewer(t, presets["default"])
	used.Reset()
	for i, frame := range next {
		if got, want := used.read(frame, i), fresh.read(frame, i); !reflect.DeepEqual(got, want) {
			t.Fatalf("frame %d: %+v, want %+v", i, got.amount, want.amount)
		}
	}
}

// Whatever follows whatever, at any size, every number is finite and in its range.
func TestAnyFootageGivesSaneNumbers(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		config := presets["default"]
		config.Grid = rapid.IntRange(saliency.MinGrid, 50).Draw(r, "grid")
		if rapid.Bool().Draw(r, "masked") {
			config.Masks = []saliency.Mask{{Width: rapid.Float64Range(0.1, 1).Draw(r, "mask"), Height: 1}}
		}
		s := film(14, ground(1, rapid.Float64Range(-1, 1).Draw(r, "pan"), 0), ball(0, 0, 0.3, 0.1))
		s.Width, s.Height = rapid.IntRange(1, 60).Draw(r, "width"), rapid.IntRange(1, 60).Draw(r, "height")
		gains := rapid.SliceOfN(rapid.SampledFrom([]float64{1, 1, 1, 1, 0, 0.01, 1.1, 9}), s.Frames, s.Frames).Draw(r, "gains")
		bars := framed(image.Rect(rapid.IntRange(0, 20).Draw(r, "bar"), 0, 99, 99), 0)
		v := newViewer(t, config)
		for i, frame := range filmed(s, lit(func(frame, _ int) float64 { return gains[frame] }), bars) {
			if rapid.IntRange(0, 9).Draw(r, "skip") == 9 {
				v.Skip()
			}
			got := v.read(frame, i)
			a, b := got.amount, got.background
			values := []float32{a.Speed, a.VX, a.VY, b.VX, b.VY, b.Zoom, b.Roll}
			for _, p := range got.points {
				values = append(append(values, p.VX, p.VY, 1/p.Saliency/1e30), p.Channels[:]...)
			}
			wild := slices.ContainsFunc(values, func(x float32) bool { return !(math.Abs(float64(x)) < 1e6) })
			if wild || !(a.Moving >= 0 && a.Moving <= 1) || a.Speed < 0 {
				r.Fatalf("frame %d: %+v", i, got)
			}
		}
	})
}

func TestAMoverThatTurnsBackIsNotLost(t *testing.T) {
	const reach, turn = 5.0 / 120, 9.7 // a sway of five cells, and its frames a radian
	mover := ball(0, 0, 0, 0)
	mover.Path = func(t float64) (float64, float64) { return reach * math.Sin(30*t/turn), 0 }
	for i, r := range readAll(t, filmed(film(60, ground(1, 0, 0), mover), noise(1))) {
		if step := 5 / turn * math.Cos((float64(i)+0.5)/turn); math.Abs(step) > 0.15 && float64(r.amount.VX)*step <= 0 {
			t.Errorf("frame %d: a step of %.2f cells reads %+v", i+1, step, r.amount)
		}
	}
}
