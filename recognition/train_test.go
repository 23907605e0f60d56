package recognition

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/kernel/dense"
)

func TestLeftIsToldFromRightAtAnySizeAndRate(t *testing.T) {
	var unseen []clip
	for i, action := range actions {
		unseen = append(unseen, film(action, 10+i, 192, 15), film(action, 20+i, 64, 60))
	}
	for name, prepare := range map[string]func(clip) clip{"context": func(c clip) clip { return c }, "plain": clip.withoutContext} {
		var clips []clip
		for _, c := range footage() {
			clips = append(clips, prepare(c))
		}
		model, evaluation, err := learnFrom(&Trainer{Annotate: byFolder}, clips...)
		if err != nil || evaluation.Accuracy() != 1 || evaluation.Chance() != 1.0/3 || (model.Features.ContextBank != "") != (name == "context") {
			t.Fatalf("%s: %+v, %v", name, evaluation, err)
		}
		for _, c := range unseen { // these have context, which the plain model passes over
			answer := must(model.Classify(stretchesOf(t, model.Embedder(0), c)[0]))
			if !strings.HasPrefix(answer.Source, answer.Label) || answer.Score < 0.5 || answer.Score > 0.999 {
				t.Errorf("%s: %s is %s, with probability %.3f", name, answer.Source, answer.Label, answer.Score)
			}
		}
	}
}

// Each clip comes three times under a label that has nothing to do with it. Only a
// leak between folds could get those right.
func TestGroupsAreHeldOutWhole(t *testing.T) {
	var clips []clip
	for i, c := range footage() {
		for copy := range 3 {
			clips = append(clips, c.withoutContext().renamed(fmt.Sprintf("%d/%d/%02d", (i+i/4)%2, copy, i)))
		}
	}
	accuracy := func(grouped bool) (float64, *Model) {
		model, evaluation, err := learnFrom(&Trainer{Annotate: func(first *feed.Message) []Annotation {
			a := Annotation{Label: first.Path[:1]}
			if grouped {
				a.Group = first.Path[4:]
			}
			return []Annotation{a}
		}}, clips...)
		return must(evaluation, err).Accuracy(), model
	}
	leaking, _ := accuracy(false)
	held, model := accuracy(true)
	if leaking < 0.9 || held > 0.6 || model.Training.HeldOut != "groups" {
		t.Errorf("accuracy is %.2f by clip and %.2f by %s", leaking, held, model.Training.HeldOut)
	}
	if answer := must(model.Classify(stretchesOf(t, model.Embedder(0), clips[0])[0])); answer.Score > 0.7 {
		t.Errorf("a model that is no better than chance gives a probability of %.2f", answer.Score)
	}
}

func TestAFoldLearnsNothingFromWhatItHoldsOut(t *testing.T) {
	firstClipsScores := func(spoil func(*course)) []float32 {
		trainer := &Trainer{Annotate: byFolder}
		if _, _, err := learnFrom(trainer, footage()...); err != nil {
			t.Fatal(err)
		}
		c := must(trainer.course())
		spoil(c)
		return must(c.fit(t.Context(), new(Model), mostFolds))[0]
	}
	want := firstClipsScores(func(*course) {})
	got := firstClipsScores(func(c *course) {
		other := 1 + slices.IndexFunc(c.lessons[1:], func(l *lesson) bool { return l.fold == c.lessons[0].fold })
		c.lessons[0].class, c.lessons[other].class = 2, 0
		slices.Reverse(c.x[other].values)
	})
	if !slices.Equal(got, want) {
		t.Errorf("scores went from %v to %v", want, got)
	}
}

func TestRidgeAgreesWithADirectSolution(t *testing.T) {
	const count, width, oddWeight = 110, 2 * 330, 0.3 // neither fills whole tiles
	random, x := rand.New(rand.NewPCG(1, 2)), make(examples, count)
	r := &regression{target: make([]float32, count), penalty: make([]float32, count), oddWeight: oddWeight}
	scaled := mat.NewDense(count, width+1, nil)
	for i := range x {
		vector := make([]float32, width)
		for j := range vector {
			vector[j] = float32(random.NormFloat64()) / 25
		}
		x[i], r.target[i], r.penalty[i] = pack(vector), float32(i%2), 0.1+random.Float32()
		row := dense.Convert[float64](x[i].unpack())
		for j := width / 2; j < width; j++ {
			row[j] *= math.Sqrt(oddWeight)
		}
		scaled.SetRow(i, append(row, 1))
	}
	const used = 100
	clear(r.penalty[used:])
	kernel := dense.Product(scaled, scaled.Slice(0, used, 0, width+1).T())
	system := mat.DenseCopyOf(kernel.Slice(0, used, 0, used))
	for i := range used {
		system.Set(i, i, system.At(i, i)+float64(r.penalty[i]))
	}
	var coefficients mat.VecDense
	if err := errors.Join(coefficients.SolveVec(system, mat.NewVecDense(used, dense.Convert[float64](r.target[:used]))), x.solve(t.Context(), []*regression{r})); err != nil {
		t.Fatal(err)
	}
	want := dense.Product(kernel, &coefficients)
	for i, got := range r.scores {
		if !(math.Abs(float64(got)-want.At(i, 0)) < 0.01) {
			t.Errorf("score %d is %g, not %g", i, got, want.At(i, 0))
		}
	}
}

func TestEachFoldOfASmallSetHoldsOutEveryLabel(t *testing.T) {
	var lessons []*lesson
	for i := range 6 {
		lessons = append(lessons, &lesson{recording: new(recording), class: i / 2})
	}
	_, folds := assignFolds(lessons, 3)
	for i, l := range lessons {
		if folds != 2 || l.fold != i%2 {
			t.Errorf("clip %d is in fold %d of %d", i, l.fold, folds)
		}
	}
}

func TestStretchesOfOneRecordingAreLearned(t *testing.T) {
	var annotations []Annotation
	for i := range footage() {
		annotations = append(annotations, Annotation{Label: actions[i/4], Start: float64(i), End: float64(i + 1)})
	}
	_, evaluation, err := learnFrom(&Trainer{Annotate: func(*feed.Message) []Annotation { return annotations }}, joined(footage()...))
	if err != nil || evaluation.HeldOut != "stretches" || evaluation.Accuracy() != 1 || len(evaluation.Trials) != 12 {
		t.Errorf("%+v, %v", evaluation, err)
	}
}

func TestWhatCannotBeUsedIsNamed(t *testing.T) {
	var notices []string
	again := footage()[0].edited(func(m *feed.Message) { m.Run = "later" })
	empty := footage()[0].renamed("left/empty.mp4").edited(func(m *feed.Message) { m.Samples = nil })
	model, evaluation, err := learnFrom(&Trainer{Annotate: byFolder, Notice: func(text string) { notices = append(notices, text) }},
		slices.Concat(footage()[:9], []clip{again, empty})...)
	want := []string{
		"bounce/bounce-0.mp4 is there more than once, and only its last complete run is used",
		"left/empty.mp4 has no samples, and is left out",
		`the label "right" has only one clip, right/right-0.mp4: it is learned, but cannot be tested`,
	}
	if err != nil || !slices.Equal(notices, want) || len(evaluation.Trials) != 8 || !slices.Equal(model.Labels, actions) {
		t.Errorf("%q, %v", notices, err)
	}
}

func TestTrainingRefuses(t *testing.T) {
	for reason, clips := range map[string][]clip{
		"no labelled clip":     nil,
		"takes two labels":     footage()[:4],
		"they have no context": {footage()[0], footage()[4].withoutContext()},
		"on all clips":         {footage()[0].withoutContext(), footage()[4]},
		"the bank mean@1":      {footage()[0], footage()[4].edited(func(m *feed.Message) { m.Bank = "mean@1" })},
	} {
		if _, _, err := learnFrom(&Trainer{Annotate: byFolder}, clips...); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("want %q, got %v", reason, err)
		}
	}
}

func TestLongRecordingsTakeBoundedMemory(t *testing.T) {
	r := new(recording)
	trainer := &Trainer{perLesson: mostExamples, finished: map[string]*recording{"a": r}}
	r.lessons = []*lesson{{recording: r}, {recording: r}}
	const windows = 3 * mostExamples
	for i := range windows {
		trainer.keep(r.lessons[i%2], []float32{1, float32(i) / windows}, 60, somethingMoves)
	}
	mean := meanOf(r.lessons[0].examples)
	if kept := len(r.lessons[0].examples) + len(r.lessons[1].examples); kept > mostExamples || kept != trainer.examples ||
		mean.frames != 60*windows/2 || math.Abs(float64(mean.values[1])-0.5) > 0.01 {
		t.Errorf("%d examples are kept, and their mean is %+v", kept, mean)
	}
}

// The vectors are mostly noise, as those of real clips are, so a new clip gets little of its target.
func TestARareLabelIsFound(t *testing.T) {
	const width, common, rare = 2000, 60, 10
	random, c := rand.New(rand.NewPCG(1, 2)), &course{labels: []string{"common", "rare"}}
	for i := range common + rare {
		l, vector := &lesson{class: i / common, fold: i % mostFolds}, make([]float32, width)
		for j := range vector {
			vector[j] = float32(random.NormFloat64() / math.Sqrt(width))
		}
		vector[l.class] += 0.15
		l.examples = []example{{pack(vector), 60, 1}}
		c.lessons, c.owners, c.x = append(c.lessons, l), append(c.owners, l), append(c.x, l.examples[0].packed)
	}
	var right [2]int
	for i, scores := range must(c.fit(t.Context(), new(Model), mostFolds)) {
		if class := i / common; scores[class] > scores[1-class] {
			right[class]++
		}
	}
	if right[0] < common-2 || right[1] < rare/2 {
		t.Errorf("%v of %d and %d are right", right, common, rare)
	}
}
