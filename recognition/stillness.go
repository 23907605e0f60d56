package recognition

import (
	"slices"

	"github.com/kinesix/kinesix/feed"
)

// activity is what moves in some footage. Of a stretch's windows, only those with the most
// count: the pauses in an action would teach that its scenery is the action.
type activity int

const (
	nothingMoves activity = iota
	cameraMoves
	somethingMoves
)

// activityOf passes over a blip, unless the frames are so few that it is much of them.
func activityOf(frames []*feed.Message) activity {
	const blipSeconds, blipShare = 0.2, 0.25
	var counts [somethingMoves + 1]float64
	frames = withoutStutter(frames)
	for _, m := range frames {
		counts[activityIn(m)]++
	}
	share, seconds := 0.0, frames[len(frames)-1].Time-frames[0].Time
	for a := somethingMoves; a > nothingMoves; a-- {
		if share += counts[a] / float64(len(frames)); share >= blipShare || share*seconds >= blipSeconds {
			return a
		}
	}
	return nothingMoves
}

func activityIn(m *feed.Message) activity {
	hasMotion := func(s feed.Sample) bool {
		return slices.ContainsFunc(s.Features, func(y float32) bool { return y != 0 })
	}
	switch {
	case m.Motion == nil && slices.ContainsFunc(m.Samples, hasMotion), m.Motion != nil && m.Motion.Moving > 0:
		return somethingMoves
	case m.Motion != nil && m.Motion.Speed > 0:
		return cameraMoves
	}
	return nothingMoves
}

// Stillness is what a model knows of stretches in which nothing moves. The regression alone
// would name the action whose scenery is most alike, and be sure of it.
type Stillness struct {
	// Labels are the places, in the model's Labels, of those that such a stretch may get.
	Labels []int `json:"labels"`
	// Probability is that of its having one of them.
	Probability float64 `json:"probability"`
	// Camera says that the model learned from clips in which only the camera moves, as for
	// "pan left". Otherwise such a stretch is taken for a still scene that shakes.
	Camera bool `json:"camera"`
}

// stillness finds the labels, such as "empty", of which many clips are still throughout.
// An action with pauses is not one of them.
func (c *course) stillness(fold int) (s Stillness) {
	const manyShare, several = 0.25, 3
	counts := make([][somethingMoves + 1]float64, len(c.labels))
	for _, l := range c.lessons {
		if l.fold != fold {
			counts[l.class][l.activity]++
		}
	}
	var explained, all float64
	for class, clips := range counts {
		many := max(manyShare*(clips[nothingMoves]+clips[cameraMoves]+clips[somethingMoves]), 1)
		if all += clips[nothingMoves]; clips[nothingMoves] >= many {
			s.Labels, explained = append(s.Labels, class), explained+clips[nothingMoves]
		}
		s.Camera = s.Camera || clips[cameraMoves] >= min(many, several)
	}
	if len(s.Labels) > 0 {
		s.Probability = (explained + 1) / (all + 2) // Laplace's rule of succession
	}
	return s
}

func (s Stillness) isStill(a activity) bool {
	return a == nothingMoves || a == cameraMoves && !s.Camera
}

// probabilities gives each label's, or nil for a still stretch that no label suits.
func (s Stillness) probabilities(a activity, scores []float32, sharpness float64) []float64 {
	switch {
	case !s.isStill(a) || len(s.Labels) == len(scores):
		return softmax(scores, sharpness)
	case len(s.Labels) == 0:
		return nil
	}
	var own []float32
	for _, class := range s.Labels {
		own = append(own, scores[class])
	}
	p := slices.Repeat([]float64{(1 - s.Probability) / float64(len(scores)-len(own))}, len(scores))
	for i, share := range softmax(own, sharpness) {
		p[s.Labels[i]] = share * s.Probability
	}
	return p
}

func (s Stillness) suits(labels int) bool {
	return len(s.Labels) <= labels && s.Probability >= 0 && s.Probability <= 1 &&
		!slices.ContainsFunc(s.Labels, func(class int) bool { return class < 0 || class >= labels })
}
