package gabor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kinesix/kinesix/internal/kernel/vec"
)

// Varied returns up to count filters of one class, each cut to size x size pixels
// about its own centre, and their numbers. They are well fitted, lose little by the
// cut, and have spectra as unlike one another as can be, whatever their phases.
func (f Filters) Varied(fits []Fit, class Class, count, size int) (cut Filters, numbers []int) {
	const goodR2, keptEnergy = 0.9, 0.95
	type option struct {
		number   int
		window   []float32
		spectrum []float64
		likeness float64 // to the most similar of those taken
	}
	var options []option
	s := newSolver(size)
	for i, fit := range fits {
		if fit.Class != class || fit.Best().R2 < goodR2 {
			continue
		}
		window, whole := f.window(i, fit.Best().Params, size)
		if whole && vec.Dot(window, window) >= keptEnergy*vec.Dot(f.At(i), f.At(i)) && s.fit(window).Class == class {
			spectrum := s.spectrum() // of the window, which the fit made the target
			floats.Scale(1/floats.Norm(spectrum, 2), spectrum)
			options = append(options, option{number: i, window: window, spectrum: spectrum})
		}
	}
	cut.Size = size
	for next := 0; len(numbers) < count && len(options) > 0; {
		taken := options[next]
		cut.Values, numbers = append(cut.Values, taken.window...), append(numbers, taken.number)
		options, next = slices.Delete(options, next, next+1), 0
		for i := range options {
			o := &options[i]
			if o.likeness = max(o.likeness, floats.Dot(o.spectrum, taken.spectrum)); o.likeness < options[next].likeness {
				next = i
			}
		}
	}
	return cut, numbers
}

// window cuts filter i about p's centre, with zeros beyond its edges. It also reports
// whether that centre is well inside: a filter at the edge is only part of one.
func (f Filters) window(i int, p Params, size int) (window []float32, whole bool) {
	left, top := int(math.Round(p.X-float64(size-1)/2)), int(math.Round(p.Y-float64(size-1)/2))
	window = make([]float32, size*size)
	for j := range window {
		if x, y := left+j%size, top+j/size; min(x, y) >= 0 && max(x, y) < f.Size {
			window[j] = f.At(i)[y*f.Size+x]
		}
	}
	last := float64(f.Size - 1)
	return window, min(p.X, p.Y, last-p.X, last-p.Y) >= last/5
}
