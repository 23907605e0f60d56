package recognition

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

const (
	// ridgePenalty holds the weights back. The vectors have length 1.
	ridgePenalty = 0.2
	// regressionsAtOnce bounds the memory that many labels take.
	regressionsAtOnce = 128
	// allFolds stands for the fit that holds nothing out.
	allFolds = -1
)

// Train learns a model from all that was added, and tests the method by cross-validation.
// What is learned for a fold depends on nothing of the clips that it holds out: the
// vocabulary is fixed, and so are the settings.
func (t *Trainer) Train(ctx context.Context) (*Model, *Evaluation, error) {
	c, err := t.course()
	if err != nil {
		return nil, nil, err
	}
	heldOut, folds := assignFolds(c.lessons, len(c.labels))
	model := &Model{
		Version: ModelVersion, Labels: c.labels, Features: c.lessons[0].features, Vocabulary: shipped().id, Window: t.window(),
		Stillness: c.stillness(allFolds),
	}
	scores, err := c.fit(ctx, model, folds)
	if err != nil {
		return nil, nil, err
	}
	trials := c.trials(scores, t.notice)
	model.Sharpness = calibrate(trials)
	evaluation := c.evaluate(trials, model.Sharpness.Clip)
	evaluation.HeldOut, evaluation.Folds = heldOut, folds
	model.Training = Training{
		Clips: map[string]int{}, HeldOut: heldOut, Tested: len(trials), Accuracy: evaluation.Accuracy(), Chance: evaluation.Chance(),
	}
	for _, l := range c.lessons {
		model.Training.Clips[l.Label]++
		if model.Stillness.isStill(l.activity) && !slices.Contains(model.Stillness.Labels, l.class) {
			t.notice("nothing moves in %s, unlike most clips of the label %q", l, l.Label)
		}
	}
	return model, evaluation, nil
}

// course is the lessons that have samples, in order of name.
type course struct {
	lessons []*lesson
	labels  []string
	// x has the examples of each lesson in turn, and owners the lesson of each.
	x      examples
	owners []*lesson
}

func (t *Trainer) course() (*course, error) {
	t.finishAll()
	c := new(course)
	for _, name := range slices.Sorted(maps.Keys(t.finished)) {
		r := t.finished[name]
		slices.SortStableFunc(r.lessons, func(a, b *lesson) int { return cmp.Compare(a.Start, b.Start) })
		for _, l := range r.lessons {
			if len(l.examples) == 0 {
				t.notice("%s has no samples, and is left out", l)
				continue
			}
			c.lessons, c.labels = append(c.lessons, l), append(c.labels, l.Label)
			if err := c.lessons[0].features.Matches(r.features, "those of "+c.lessons[0].Name()); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	slices.Sort(c.labels)
	switch c.labels = slices.Compact(c.labels); len(c.labels) {
	case 0:
		return nil, errors.New("no labelled clip has samples")
	case 1:
		return nil, fmt.Errorf("every clip has the label %q, and it takes two labels to learn", c.labels[0])
	}
	for _, l := range c.lessons {
		l.class, _ = slices.BinarySearch(c.labels, l.Label)
		for _, e := range l.examples {
			c.x, c.owners = append(c.x, e.packed), append(c.owners, l)
		}
	}
	return c, nil
}

// fit solves a regression for each label, in each fold and then on everything, which goes
// into the model. It returns each example's scores from the fold that held it out.
func (c *course) fit(ctx context.Context, model *Model, folds int) (scores [][]float32, err error) {
	type task struct{ fold, class int }
	var tasks []task
	penalties, oddWeights := map[int][]float32{}, c.oddWeights(folds)
	for fold := allFolds; fold < folds; fold++ {
		penalties[fold] = c.penalties(fold)
		for class := range c.labels {
			tasks = append(tasks, task{fold, class})
		}
	}
	scores = newRows(len(c.x), len(c.labels))
	for batch := range slices.Chunk(tasks, regressionsAtOnce) {
		regressions := make([]*regression, len(batch))
		for i, task := range batch {
			regressions[i] = &regression{target: c.targets(task.fold, task.class), penalty: penalties[task.fold], oddWeight: oddWeights[task.fold][task.class]}
		}
		if err := c.x.solve(ctx, regressions); err != nil {
			return nil, err
		}
		for i, r := range regressions {
			if batch[i].fold == allFolds {
				model.Weights, model.Biases = append(model.Weights, r.weights), append(model.Biases, r.bias)
			}
			for j, owner := range c.owners {
				if owner.fold == batch[i].fold {
					scores[j][batch[i].class] = r.scores[j]
				}
			}
		}
	}
	return scores, nil
}

// targets are higher for a label with less footage. A regression gives new clips only a part
// of the target, and the fewer it has seen, the less: so a rare label would never win.
func (c *course) targets(fold, class int) []float32 {
	const boost = 0.25 // more would find the rare label in too many clips of the others
	var own, all float64
	for _, l := range c.lessons {
		if l.fold == fold {
			continue
		}
		amount := math.Sqrt(float64(len(l.examples))) // the windows of one clip are alike
		if all += amount; l.class == class {
			own += amount
		}
	}
	targets := make([]float32, len(c.owners))
	if own == 0 {
		return targets
	}
	for i, owner := range c.owners {
		if owner.class == class {
			targets[i] = float32(math.Pow(all/float64(len(c.labels))/own, boost))
		}
	}
	return targets
}

// penalties leave a fold out, and make every label weigh the same, however much footage it has.
func (c *course) penalties(fold int) []float32 {
	counts, total := map[int]float32{}, float32(0)
	for _, owner := range c.owners {
		if owner.fold != fold {
			counts[owner.class]++
			total++
		}
	}
	penalties := make([]float32, len(c.owners))
	for i, owner := range c.owners {
		if owner.fold != fold {
			penalties[i] = ridgePenalty * counts[owner.class] * float32(len(counts)) / total
		}
	}
	return penalties
}
