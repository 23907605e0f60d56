package saliency

import (
	"github.com/kinesix/kinesix/internal/kernel/plane"
	"github.com/kinesix/kinesix/internal/kernel/vec"
)

const (
	// stepsToSleep is enough for the dimmest mover to show, after the change that woke us.
	stepsToSleep = 10
	// The picture has changed if some part differs by wakingNoise times the noise, and by
	// wakingChange at full contrast.
	wakingNoise  = 2.3
	wakingChange = 0.7 * greyLevel
)

// sleeper saves the tracking of frames in which nothing happens, which is most of what a
// camera sees. It compares them with the mean of those before it fell asleep and not with
// the last, so however slowly something moves, it wakes in the end.
type sleeper struct {
	quietSteps                     int
	reference, difference, scratch *plane.Plane
}

func newSleeper(like *plane.Plane) *sleeper {
	s := new(sleeper)
	like.Allocate(&s.reference, &s.difference, &s.scratch)
	return s
}

// tracked takes a step that was tracked, and whether anything moved in it.
func (s *sleeper) tracked(frame *plane.Plane, moved bool) {
	if s.quietSteps++; moved {
		s.wake()
	} else if count := s.quietSteps - stepsToSleep/2; count > 0 {
		share := 1 / float32(count)
		vec.Combine(s.reference.Pix, s.reference.Pix, frame.Pix, 1-share, share)
	}
}

func (s *sleeper) wake() { s.quietSteps = 0 }

// sleepsThrough reports whether noise explains the frame.
func (s *sleeper) sleepsThrough(frame *plane.Plane, noise, contrast float32) bool {
	if s.quietSteps < stepsToSleep {
		return false
	}
	vec.SquaredDifference(s.difference.Pix, frame.Pix, s.reference.Pix)
	s.difference.Blur(plane.Binomial9, s.scratch)
	s.difference.Isolate()
	if vec.Largest(s.difference.Pix) < max(wakingNoise*noise, wakingChange*wakingChange*contrast*contrast) {
		return true
	}
	s.wake()
	return false
}
