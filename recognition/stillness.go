package recognition

import (
	"slices"

	"github.com/kinesix/kinesix/feed"
)

// isStill reports whether nothing moves in some frames, not even the camera. A blip does
// not count, unless the frames are so few that it is much of them.
func isStill(frames []*feed.Message) bool {
	const blipSeconds, blipShare = 0.2, 0.25
	moving := 0
	for _, m := range frames {
		if moves(m) {
			moving++
		}
	}
	share := float64(moving) / float64(len(frames))
	return share < blipShare && share*(frames[len(frames)-1].Time-frames[0].Time) < blipSeconds
}

func moves(m *feed.Message) bool {
	if m.Motion != nil {
		return m.Motion.Moving > 0 || m.Motion.Speed > 0
	}
	return slices.ContainsFunc(m.Samples, func(s feed.Sample) bool {
		return slices.ContainsFunc(s.Features, func(y float32) bool { return y != 0 })
	})
}

// Stillness is what a model knows of stretches in which nothing moves. The regression alone
// would name the action whose scenery is most alike, and be sure of it.
type Stillness struct {
	// Labels are the places, in the model's Labels, of those that such a stretch may get.
	Labels []int `json:"labels"`
	// Probability is that of its having one of them.
	Probability float64 `json:"probability"`
}

// stillness finds the labels, such as "empty", of which many clips are still throughout.
// An action with pauses is not one of them.
func (c *course) stillness(fold int) (s Stillness) {
	const leastShare = 0.25
	clips, still := make([]float64, len(c.labels)), make([]float64, len(c.labels))
	for _, l := range c.lessons {
		if l.fold == fold {
			continue
		}
		if clips[l.class]++; l.still {
			still[l.class]++
		}
	}
	var explained, all float64
	for class, count := range still {
		if all += count; count > 0 && count >= leastShare*clips[class] {
			s.Labels, explained = append(s.Labels, class), explained+count
		}
	}
	if len(s.Labels) > 0 {
		s.Probability = (explained + 1) / (all + 2) // Laplace's rule of succession
	}
	return s
}

// probabilities returns nil if no label suits a still stretch.
func (s Stillness) probabilities(scores []float32, sharpness float64) []float64 {
	switch len(s.Labels) {
	case 0:
		return nil
	case len(scores):
		return probabilities(scores, sharpness)
	}
	var own []float32
	for _, class := range s.Labels {
		own = append(own, scores[class])
	}
	p := slices.Repeat([]float64{(1 - s.Probability) / float64(len(scores)-len(own))}, len(scores))
	for i, share := range probabilities(own, sharpness) {
		p[s.Labels[i]] = share * s.Probability
	}
	return p
}

func (s Stillness) suits(labels int) bool {
	return len(s.Labels) <= labels && s.Probability >= 0 && s.Probability <= 1 &&
		!slices.ContainsFunc(s.Labels, func(class int) bool { return class < 0 || class >= labels })
}
