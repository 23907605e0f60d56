package recognition

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

func TestCamerasAreLabelledWithoutWaitingForTheirHistory(t *testing.T) {
	t.Parallel()
	nc := feedtest.Connect(t, feedtest.StartServer(t).URL)
	pause := paused(0)
	camera := joined(footage()[4], footage()[5], footage()[8], footage()[9], pause, pause).edited(func(m *feed.Message) { m.Live, m.Wall = true, time.Now() })
	feedtest.Publish(t, nc, slices.Concat(camera[:61], footage()[0])...)
	published := must(nc.SubscribeSync(feed.Labels.Subject(camera[0].Source)))

	ctx, stop := context.WithTimeout(t.Context(), feedtest.Deadline)
	defer stop()
	var got []string
	err := trained().Follow(ctx, nc, FollowOptions{
		From:  feed.Subscription{Replay: true, SkipCameraHistory: true},
		Ready: func() { feedtest.Publish(t, nc, camera[61:]...) },
		Answered: func(a Answer) error {
			if got = append(got, fmt.Sprintf("%g %s", a.Start, a.Label)); len(got) == 3 {
				return feed.ErrStop
			}
			return nil
		},
	})
	if slices.Sort(got); err != nil || !slices.Equal(got, []string{"0 bounce", "2 right", "4 "}) {
		t.Errorf("%q, %v", got, err)
	}
	for _, want := range []string{`"label":"right"`, `"still":true,"label":"","score":0`} {
		if data := string(must(published.NextMsg(feedtest.Deadline)).Data); !strings.Contains(data, want) {
			t.Errorf("%s is not in %s", want, data)
		}
	}
}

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
