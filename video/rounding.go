package video

import (
	"math"
	"slices"
)

// rounding undoes the rounding of timestamps. Matroska keeps milliseconds, so at 400
// frames a second its steps are 2 and 3 in turn, and steady motion would not read as
// steady. No time is moved by more than a unit of rounding, so a rate that truly varies
// stays as it is. All times are in ticks of the stream's time base.
type rounding struct {
	millisecond float64
	step        float64 // that the stream states
	nominal     bool    // the stated step is the camera's own, and not an average

	past []float64 // the latest times as stamped
	now  float64   // the last of them, put right
}

const (
	// roundingMemory is how many past frames help to tell the true step.
	roundingMemory = 32
	// steadyRun is the fewest steps from which a step that is not stated is inferred.
	steadyRun = 5
	// slack, as a share of the unit, covers the errors of floating point.
	slack = 1e-4
)

// next returns the true time of the frame stamped at, given the stamps of those that follow.
func (r *rounding) next(at float64, later []float64) float64 {
	r.past = append(slices.Delete(r.past, 0, max(0, len(r.past)-roundingMemory)), at)
	if len(r.past) == 1 {
		r.now = at
		return at
	}
	times := append(r.past, later...) //nolint:gocritic // r.past keeps its own length
	unit := r.unit(times)
	run := steadyAround(times, len(r.past)-1, unit)
	steps := float64(len(run) - 1)
	mean, time := (run[len(run)-1]-run[0])/steps, at

	// Dropped frames leave the others on the stated beat.
	stated := max(1, math.Round(mean/r.step)) * r.step
	switch near := unit * (1 - slack); {
	case unit > 10*r.millisecond*(1+slack): // such stamps count frames
	case r.nominal && math.Abs(stated-mean)*steps < near && math.Abs(r.now+stated-at) < near:
		time = r.now + stated
	case steps >= steadyRun && mean >= 2*unit:
		time = min(max(r.now+mean, at-near), at+near)
	}
	if math.Abs(time-at) < slack*unit {
		time = at
	}
	if time <= r.now {
		time = math.Nextafter(r.now, math.Inf(1)) + slack*min(unit, r.step)
	}
	r.now = time
	return time
}

// unit is a tick or, for a stream that was copied out of Matroska, a millisecond.
func (r *rounding) unit(times []float64) float64 {
	for _, time := range times {
		if r.millisecond <= 1 || math.Abs(math.Remainder(time-times[0], r.millisecond)) > 0.5 {
			return 1
		}
	}
	return r.millisecond
}

// steadyAround returns the stretch around the step before times[i] that rounding to the
// unit could have made of a steady beat.
func steadyAround(times []float64, i int, unit float64) []float64 {
	if isSteady(times, unit) {
		return times
	}
	from, to := i-1, i+1
	for from > 0 && isSteady(times[from-1:to], unit) {
		from--
	}
	for to < len(times) && isSteady(times[from:to+1], unit) {
		to++
	}
	return times[from:to]
}

func isSteady(times []float64, unit float64) bool {
	step := (times[len(times)-1] - times[0]) / float64(len(times)-1)
	least, most := math.Inf(1), math.Inf(-1)
	for i, time := range times[1:] {
		least, most = min(least, time-times[i]), max(most, time-times[i])
		if !(math.Abs(time-times[0]-float64(i+1)*step) < unit*(1+slack)) {
			return false
		}
	}
	return most-least < unit*(1+slack)
}
