package pipeline_test

import (
	"context"
	"slices"
	"testing"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters/texture"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/pipeline"
)

// The reader runs ahead of the analysis, so it must not reuse a frame's pixels.
func TestTextureComesFromTheSamplesOwnFrame(t *testing.T) {
	bank := texture.Shipped()
	p, err := pipeline.New(pipeline.Options{Config: configs.Default(), Texture: bank})
	if err != nil {
		t.Fatal(err)
	}
	if plain, err := pipeline.New(pipeline.Options{Config: configs.Default()}); err != nil || plain.Fingerprint() == p.Fingerprint() {
		t.Errorf("the fingerprint ignores the texture bank; error %v", err)
	}
	extractor, want := texture.NewExtractor(bank), make([]float32, bank.Len())
	job := pipeline.Job{Source: "ripples", Open: func(context.Context) (pipeline.Source, error) { return &ripples{}, nil }}
	result := p.Run(t.Context(), job, pipeline.SinkFunc(func(ctx context.Context, m *feed.Message) error {
		if m.Type == feed.TypeStart && m.Texture != bank.ID() {
			t.Errorf("the start message names the texture bank %q", m.Texture)
		}
		var frame picture.Frame
		err := (&ripples{next: m.Frame}).Read(ctx, &frame)
		for _, sample := range m.Samples {
			if extractor.Energies(want, &frame, sample.X, sample.Y); !slices.Equal(sample.Texture, want) {
				t.Errorf("frame %d: texture %v, want %v", m.Frame, sample.Texture, want)
			}
		}
		return err
	}))
	if result.Err != nil || result.Samples != 20 {
		t.Errorf("result = %+v", result)
	}
}
