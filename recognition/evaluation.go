package recognition

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Evaluation is how the method did on clips that were held out.
type Evaluation struct {
	// HeldOut is what was held out whole: "groups", "clips", or, if no label is in two
	// clips, "stretches".
	HeldOut string
	Folds   int
	Labels  []string
	// Trials leaves out the clips whose label was in no other fold.
	Trials []Trial
}

// NoAnswer is a Trial's Answer if nothing moves in its clip, and no label suits that.
const NoAnswer = -1

// Trial is a labelled clip or stretch, and the answer of a model that had not seen it.
type Trial struct {
	// Name is the clip's, with the times of a stretch.
	Name string
	// Label and Answer are places in the Evaluation's Labels.
	Label, Answer int
	// LabelScore and AnswerScore are the probabilities that the model gave them.
	LabelScore, AnswerScore float64
}

// Confusion counts the trials by their label, and then by their answer, if they have one.
func (e *Evaluation) Confusion() [][]int {
	counts := make([][]int, len(e.Labels))
	for i := range counts {
		counts[i] = make([]int, len(e.Labels))
	}
	for _, t := range e.Trials {
		if t.Answer != NoAnswer {
			counts[t.Label][t.Answer]++
		}
	}
	return counts
}

// Accuracy returns the share of the trials that were answered right, or 0 if there were none.
func (e *Evaluation) Accuracy() float64 {
	right := 0
	for label, answers := range e.Confusion() {
		right += answers[label]
	}
	return float64(right) / float64(max(len(e.Trials), 1))
}

// Chance returns the accuracy of always answering the commonest label.
func (e *Evaluation) Chance() float64 {
	counts := make([]int, len(e.Labels))
	for _, t := range e.Trials {
		counts[t.Label]++
	}
	return float64(slices.Max(counts)) / float64(max(len(e.Trials), 1))
}

// trial is a lesson with the scores that it got while it was held out.
type trial struct {
	*lesson
	whole   []float32
	windows [][]float32 // of each of its examples
}

func (c *course) trials(scores [][]float32, notice func(string, ...any)) (trials []trial) {
	byClass := make([][]*lesson, len(c.labels))
	for _, l := range c.lessons {
		byClass[l.class] = append(byClass[l.class], l)
	}
	testable := make([]bool, len(c.labels))
	for class, lessons := range byClass {
		testable[class] = slices.ContainsFunc(lessons, func(l *lesson) bool { return l.fold != lessons[0].fold })
		if len(lessons) == 1 {
			notice("the label %q has only one clip, %s: it is learned, but cannot be tested", c.labels[class], lessons[0])
		} else if !testable[class] {
			notice("the clips of the label %q are all held out together: it is learned, but cannot be tested", c.labels[class])
		}
	}
	for _, l := range c.lessons {
		own := scores[:len(l.examples)]
		if scores = scores[len(own):]; testable[l.class] {
			var mean meanVector
			for i, e := range l.examples {
				mean.add(slices.Clone(own[i]), e.frames)
			}
			trials = append(trials, trial{l, mean.values, own})
		}
	}
	return trials
}

func (c *course) evaluate(trials []trial, sharpness float64) *Evaluation {
	e := &Evaluation{Labels: c.labels}
	var stillness [mostFolds]Stillness
	for fold := range stillness {
		stillness[fold] = c.stillness(fold)
	}
	for _, t := range trials {
		result := Trial{Name: t.String(), Label: t.class, Answer: NoAnswer}
		if p := stillness[t.fold].probabilities(t.activity, t.whole, sharpness); p != nil {
			result.Answer = floats.MaxIdx(p)
			result.LabelScore, result.AnswerScore = p[t.class], p[result.Answer]
		}
		e.Trials = append(e.Trials, result)
	}
	return e
}
