package recognition

import (
	"slices"
	"testing"

	"github.com/kinesix/kinesix/feed"
)

// paused is a scene of the footage, with a ball that rests.
func paused(take int) clip { return film("rest", take, 96, 30) }

func TestAPauseIsNotLearnedAsItsAction(t *testing.T) {
	t.Parallel()
	clips := slices.Clone(footage())
	for take := range 4 {
		pause := paused(take)
		clips[4+take] = joined(clips[4+take], pause, pause, pause)
	}
	model, _, err := learnFrom(&Trainer{Annotate: byFolder, Window: 1}, clips...)
	var got []string
	for _, window := range []float64{1, 0} {
		for _, s := range stretchesOf(t, must(model, err).Embedder(window), clips[4]) {
			answer := must(model.Classify(s))
			if got = append(got, answer.Label); answer.Still != (s.Start > 0) {
				t.Errorf("from %g s, still is %t", s.Start, answer.Still)
			}
		}
	}
	if want := []string{"left", "", "", "", "left"}; !slices.Equal(got, want) {
		t.Errorf("the windows and then the clip are %q, not %q", got, want)
	}
}

func TestStillFootageGetsOnlyALabelThatWasLearnedFromIt(t *testing.T) {
	t.Parallel()
	model, evaluation, err := learnFrom(&Trainer{Annotate: byFolder}, append(slices.Clone(footage()), paused(7), paused(8), paused(9))...)
	// The scenery is that of the actions, and not of the clips at rest.
	answer := must(must(model, err).Classify(stretchesOf(t, model.Embedder(0), paused(0))[0]))
	if answer.Label != "rest" || answer.Score != 0.8 || evaluation.Accuracy() != 1 {
		t.Errorf("it is %q with probability %g, and the accuracy is %g", answer.Label, answer.Score, evaluation.Accuracy())
	}
}

func TestOneStillClipDoesNotMakeAnActionStill(t *testing.T) {
	t.Parallel()
	var notices []string
	model, evaluation, err := learnFrom(&Trainer{Annotate: byFolder, Notice: func(text string) { notices = append(notices, text) }},
		append(slices.Clone(footage()), paused(0).renamed("right/z.mp4"))...)
	if len(must(model, err).Stillness.Labels) > 0 || evaluation.Trials[12].Answer != NoAnswer || evaluation.Accuracy() != 12.0/13 ||
		!slices.Equal(notices, []string{`nothing moves in right/z.mp4, unlike most clips of the label "right"`}) {
		t.Errorf("%+v, %+v, %q", model.Stillness, evaluation, notices)
	}
}

func TestTheCamerasOwnMotionCountsOnlyIfItWasLearned(t *testing.T) {
	t.Parallel()
	var pans []clip
	for take := range 3 {
		pans = append(pans, film("panleft", take, 96, 30), film("panright", take, 96, 30))
	}
	panning, _, err := learnFrom(&Trainer{Annotate: byFolder}, pans[2:]...)
	label := func(m *Model, c clip) string { return must(m.Classify(stretchesOf(t, m.Embedder(0), c)[0])).Label }
	got := []string{label(must(panning, err), pans[0]), label(panning, pans[1]), label(panning, paused(0)), label(trained(), pans[0])}
	if want := []string{"panleft", "panright", "", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRepeatedFramesDoNotMakeMotionABlip(t *testing.T) {
	frames := footage()[4].edited(func(m *feed.Message) {
		if m.Motion != nil && m.Frame%4 != 1 {
			m.Flags = []feed.Flag{feed.FlagRepeat}
		}
		if m.Motion != nil && (m.Frame%4 != 1 || m.Frame > 12) {
			*m.Motion = feed.Motion{}
		}
	})
	if must(trained().Classify(stretchesOf(t, new(Embedder), frames)[0])).Still {
		t.Error("it is still")
	}
}

func TestABlipIsStill(t *testing.T) {
	for moving, want := range map[int]bool{0: true, 3: true, 10: false} {
		frames := paused(0).edited(func(m *feed.Message) {
			if m.Motion != nil && m.Frame <= moving {
				m.Motion.Moving = 0.1
			}
		})
		if got := must(trained().Classify(stretchesOf(t, new(Embedder), frames)[0])).Still; got != want {
			t.Errorf("with %d frames of motion, still is %t", moving, got)
		}
	}
}
