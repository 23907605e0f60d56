package recognition

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path"
	"slices"
	"sync"
	"testing"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/pipeline"
)

type clip []*feed.Message

var actions = []string{"bounce", "left", "right"}

// film analyses a second of a ball that performs an action, or of a pan. A take has the same looks in every action.
func film(action string, take, width int, rate float64) (messages clip) {
	random := rand.New(rand.NewPCG(uint64(take), 1))
	y, speed := 0.3*random.Float64()-0.15, 0.4+0.3*random.Float64()
	s := scene.Scene{Width: width, Height: width * 3 / 4, Rate: rate, Frames: int(rate), Layers: []scene.Layer{
		{Paint: scene.Mottled(random.Uint64(), scene.Grey(0.45), 0.5)},
		{Paint: scene.Mottled(random.Uint64(), scene.Colour{0.8, 0.5, 0.3}, 1), Radius: 0.12 + 0.1*random.Float64(), Path: map[string]scene.Path{
			"left":   scene.Drift(speed/2, y, -speed, 0),
			"right":  scene.Drift(-speed/2, y, speed, 0),
			"rest":   scene.Drift(0, y, 0, 0),
			"bounce": func(t float64) (float64, float64) { return y, 0.15 * math.Sin(10*speed*t) },
		}[action]},
	}}
	if way, pans := map[string]float64{"panleft": 1, "panright": -1}[action]; pans {
		s.Layers = []scene.Layer{{Paint: s.Layers[0].Paint, Path: scene.Drift(0, 0, way*speed/2, 0)}}
	}
	name := fmt.Sprint(action, "-", take)
	job := pipeline.Job{Source: name, Path: action + "/" + name + ".mp4", Open: func(context.Context) (pipeline.Source, error) { return s.Source(), nil }}
	must(pipeline.New(pipeline.Options{Config: configs.Default(), Context: true, Run: "run"})).Run(context.Background(), job,
		pipeline.SinkFunc(func(_ context.Context, m *feed.Message) error {
			messages = append(messages, must(feed.Decode(m.AppendJSON(nil))))
			return nil
		}))
	return messages
}

// footage has four takes of each action, of a second each. Tests edit only copies.
var footage = sync.OnceValue(func() (clips []clip) {
	for _, action := range actions {
		for take := range 4 {
			clips = append(clips, film(action, take, 96, 30))
		}
	}
	return clips
})

var trained = sync.OnceValue(func() *Model {
	model, _, err := learnFrom(&Trainer{Annotate: byFolder}, footage()...)
	return must(model, err)
})

func byFolder(first *feed.Message) []Annotation { return []Annotation{{Label: path.Dir(first.Path)}} }

func learnFrom(t *Trainer, clips ...clip) (*Model, *Evaluation, error) {
	for _, m := range slices.Concat(clips...) {
		if err := t.Add(m); err != nil {
			return nil, nil, err
		}
	}
	return t.Train(context.Background())
}

func (c clip) edited(edit func(*feed.Message)) (copied clip) {
	for _, m := range c {
		m = must(feed.Decode(m.AppendJSON(nil)))
		edit(m)
		copied = append(copied, m)
	}
	return copied
}

func (c clip) renamed(name string) clip {
	return c.edited(func(m *feed.Message) { m.Source, m.Path = feed.SafeName(name), name })
}

func (c clip) withoutContext() clip {
	return c.edited(func(m *feed.Message) {
		m.ContextBank = ""
		for i := range m.Samples {
			m.Samples[i].Context = nil
		}
	})
}

// joined plays clips one after another, as one run of the first one's source.
func joined(clips ...clip) clip {
	all := clip{clips[0][0]}
	for _, c := range clips {
		for _, m := range c[1 : len(c)-1] {
			frame := *m
			frame.Source, frame.Frame, frame.Time = all[0].Source, len(all)-1, float64(len(all)-1)/30
			all = append(all, &frame)
		}
	}
	end := *clips[0][len(clips[0])-1]
	end.Frames = len(all) - 1
	return append(all, &end)
}

func stretchesOf(t testing.TB, e *Embedder, c clip) (stretches []*Stretch) {
	t.Helper()
	for _, m := range c {
		if s, err := e.Add(m); err != nil {
			t.Fatal(err)
		} else if s != nil {
			stretches = append(stretches, s)
		}
	}
	return append(stretches, e.Flush()...)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
