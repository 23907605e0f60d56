package recognition

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

func TestAStopChangesNoAnswer(t *testing.T) {
	t.Parallel()
	nc, model := feedtest.Connect(t, feedtest.StartServer(t).URL), trained()
	camera := joined(footage()[2:8]...).edited(func(m *feed.Message) { m.Live, m.Wall = true, time.Now() })
	whole, unsuited := footage()[9], footage()[10].withoutContext()

	refusals := 0
	for _, part := range []clip{slices.Concat(camera[:80], whole[:1], unsuited), slices.Concat(camera[80:100], whole[1:20]), slices.Concat(camera[100:], whole[20:]), nil} {
		feedtest.Publish(t, nc, part...)
		if err := model.Follow(t.Context(), nc, FollowOptions{
			From: feed.Subscription{Replay: true, StopAtEnd: true, Durable: "test"}, Refused: func(error) { refusals++ },
		}); err != nil {
			t.Fatal(err)
		}
	}

	type label struct {
		Source, Path, Label string
		First               int `json:"first_frame"`
		Last                int `json:"last_frame"`
		Probability         float64
	}
	got, want := map[string][]label{}, map[string][]label{}
	if err := feed.Follow(t.Context(), nc, feed.Labels, feed.Subscription{Replay: true, StopAtEnd: true}, func(source string, l *label) error {
		got[source] = append(got[source], *l)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	for _, s := range stretchesOf(t, model.Embedder(0), slices.Concat(camera, whole)) {
		a := must(model.Classify(s))
		want[s.Source] = append(want[s.Source], label{s.Source, s.Path, a.Label, s.FirstFrame, s.LastFrame, a.Score})
	}
	if !maps.EqualFunc(got, want, slices.Equal) || len(got[camera[0].Source]) != 3 || refusals != 1 {
		t.Errorf("with %d refusals, got\n%v, want\n%v", refusals, got, want)
	}
}
