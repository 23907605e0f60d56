package motioncontext

import (
	"math"
	"slices"
	"testing"

	"github.com/kinesix/kinesix/internal/kernel/vec"
	"github.com/kinesix/kinesix/saliency"
)

// swirl is a field in which a patch moves, turning as time passes. With way -1 it is mirrored.
func swirl(height int, way, time, seconds float64) *saliency.Field {
	width := height * 4 / 3
	f := &saliency.Field{Width: width, Height: height, Stride: width + 16, Seconds: seconds}
	for _, values := range []*[]float32{&f.RelativeX, &f.RelativeY, &f.Luminance, &f.Visible} {
		*values = make([]float32, f.Stride*height)
	}
	for row := range height {
		for column := range width {
			x, y, at := way*(float64(column)+0.5-float64(width)/2)/float64(height), (float64(row)+0.5)/float64(height)-0.5, row*f.Stride+column
			speed := math.Exp(-((x-0.05)*(x-0.05)+2*y*y)*60) * float64(height) * seconds
			f.RelativeX[at], f.RelativeY[at] = float32(way*speed*math.Cos(5*time)), float32(speed*math.Sin(5*time))
			f.Luminance[at], f.Visible[at] = float32(0.5+0.3*math.Sin(20*x+9*y+3*time)), 1
		}
	}
	return f
}

// contextAfter plays the swirl from one time until time 2.
func contextAfter(h *History, height int, way, from, rate float64) []float32 {
	for frame := from * rate; frame <= 2*rate; frame++ {
		h.Add(swirl(height, way, (frame-0.5)/rate, 1/rate), saliency.Continuous, frame/rate)
	}
	return contextAt(h, float32(0.5+way*0.01))
}

func contextAt(h *History, x float32) []float32 {
	var histograms Histograms
	context := make([]float32, Len)
	h.Around(&histograms, x, 0.52)
	Shipped().Reduce(context, &histograms)
	return context
}

func likeness(a, b []float32) float32 { return vec.Dot(a, b) / vec.Sqrt(vec.Dot(a, a)*vec.Dot(b, b)) }

func TestContextHoldsAcrossGridsAndRates(t *testing.T) {
	want := contextAfter(new(History), 60, 1, 1, 30)
	for _, c := range []struct {
		height int
		rate   float64
	}{{30, 30}, {120, 30}, {60, 12}, {60, 25}, {60, 120}} {
		if got := likeness(contextAfter(new(History), c.height, 1, 1, c.rate), want); !(got > 0.95) {
			t.Errorf("%+v: the likeness is %.3f", c, got)
		}
	}
	if got := likeness(contextAfter(new(History), 60, -1, 1, 30), want); got > 0.6 {
		t.Errorf("other motion has a likeness of %.3f", got)
	}
}

func TestAMirrorImageChangesOnlySigns(t *testing.T) {
	got, want := contextAfter(new(History), 60, -1, 1, 30), contextAfter(new(History), 60, 1, 1, 30)
	for i, sign := range Shipped().Mirror() {
		if vec.Abs(got[i]-sign*want[i]) > 1 {
			t.Errorf("number %d is %g, and %g in the mirror; its sign is %g", i, want[i], got[i], sign)
		}
	}
}

func TestOnlyTheLastHalfSecondCounts(t *testing.T) {
	want := contextAfter(new(History), 60, 1, 0.3, 30)
	if got := contextAfter(new(History), 60, 1, 1.5, 30); !slices.Equal(got, want) {
		t.Errorf("what came earlier changed\n%v to\n%v", got, want)
	}
	if slices.Equal(contextAfter(new(History), 60, 1, 1.7, 30), want) {
		t.Error("the oldest step does not count")
	}
	var h History
	contextAfter(&h, 60, -1, 1, 30)
	if h.Reset(); !slices.Equal(contextAfter(&h, 60, 1, 1.9, 30), contextAfter(new(History), 60, 1, 1.9, 30)) {
		t.Error("something outlasts Reset")
	}
}

func TestAStutterIsPassedOverAndAStandstillIsNot(t *testing.T) {
	var h, never History
	before, still := contextAfter(&h, 60, 1, 1, 30), swirl(60, 1, 0, 1.0/30)
	clear(still.RelativeX)
	never.Add(still, saliency.Repeat, 0)
	for frame := 1; frame <= 30; frame++ {
		h.Add(still, saliency.Repeat, 2+float64(frame)/30)
		if frame == 1 && !slices.Equal(contextAt(&h, 0.51), before) {
			t.Error("one repeated frame changed the context")
		}
	}
	if !slices.Equal(contextAt(&h, 0.51), contextAt(&never, 0.51)) {
		t.Error("old motion is still there after a second")
	}
}

func TestWhatIsMaskedDoesNotCount(t *testing.T) {
	var contexts [2][]float32
	for i := range contexts {
		var h History
		field := swirl(60, 1, float64(i), 1.0/30)
		clear(field.Visible)
		h.Add(field, saliency.Continuous, 0)
		contexts[i] = contextAt(&h, 0.5)
	}
	if !slices.Equal(contexts[0], contexts[1]) {
		t.Error("the contexts differ")
	}
}

func TestLearnedBanksWhiten(t *testing.T) {
	var h History
	var all []Histograms
	for frame := range 40 {
		h.Add(swirl(60, 1, float64(frame*frame)/200, 1.0/30), saliency.Continuous, float64(frame)/30)
		for i := range 25 {
			all = append(all, Histograms{})
			h.Around(&all[len(all)-1], float32(i%5)/12+0.3, float32(i/5)/12+0.3)
		}
	}
	banks, err := LearnBanks(t.Context(), all)
	if err != nil {
		t.Fatal(err)
	}
	var squares float32
	context := make([]float32, Len)
	for i := range all {
		banks.Reduce(context, &all[i])
		squares += vec.Dot(context, context)
	}
	if deviation := vec.Sqrt(squares / float32(len(all)*Len)); vec.Abs(deviation-Unit) > 0.5 || banks.ID() == Shipped().ID() {
		t.Errorf("%s has a deviation of %g", banks.ID(), deviation)
	}
}

// BenchmarkFrame adds a frame, and describes ten points.
func BenchmarkFrame(b *testing.B) {
	var h History
	var histograms Histograms
	field, context, time := swirl(60, 1, 0.3, 1.0/30), make([]float32, Len), 0.0
	for b.Loop() {
		time += 1.0 / 30
		h.Add(field, saliency.Continuous, time)
		for i := range 10 {
			h.Around(&histograms, float32(i)/10, 0.5)
			Shipped().Reduce(context, &histograms)
		}
	}
}
