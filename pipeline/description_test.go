package pipeline_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/filters/texture"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/saliency"
)

// changes has an entry for each field of Options that decides a result.
var changes = map[string]func(*pipeline.Options){
	"Config":   func(o *pipeline.Options) { o.Config.Analysis.Masks = []saliency.Mask{{Width: 0.1, Height: 1.0 / 3}} },
	"Bank":     func(o *pipeline.Options) { o.Bank = filters.Laguerre() },
	"Channels": func(o *pipeline.Options) { o.Channels = true },
	"Colour":   func(o *pipeline.Options) { o.Colour = true },
	"Texture":  func(o *pipeline.Options) { o.Texture = texture.Shipped() },
	"Context":  func(o *pipeline.Options) { o.Context = true },
	"FPS":      func(o *pipeline.Options) { o.FPS = 90 },
	"MaxFPS":   func(o *pipeline.Options) { o.MaxFPS = 10 },
	"Start":    func(o *pipeline.Options) { o.Start = 50 * time.Millisecond },
	"Duration": func(o *pipeline.Options) { o.Duration = 50 * time.Millisecond },
}

func TestEveryOptionTravelsAndChangesTheFingerprint(t *testing.T) {
	output := func(p *pipeline.Pipeline) string {
		var sink lines
		p.Run(t.Context(), job("clip", demo(5, nil)), &sink)
		return string(sink.text["clip"])
	}
	plain := build(t, pipeline.Options{})
	for field := range reflect.TypeFor[pipeline.Options]().Fields() {
		options := pipeline.Options{Config: configs.Default(), Run: "run"}
		if change := changes[field.Name]; change != nil {
			change(&options)
		} else if field.Name != "Run" && field.Name != "Jobs" {
			t.Fatalf("add %s to the changes", field.Name)
		} else {
			continue
		}
		p := must(pipeline.New(options))
		var received pipeline.Description
		if err := json.Unmarshal(must(json.Marshal(p.Description())), &received); err != nil {
			t.Fatal(err)
		}
		rebuilt := must(received.Pipeline("run"))
		if output(rebuilt) != output(p) || output(p) == output(plain) {
			t.Errorf("%s was lost on the way, or changes nothing", field.Name)
		}
		if rebuilt.Fingerprint() != p.Fingerprint() || p.Fingerprint() == plain.Fingerprint() {
			t.Errorf("the fingerprint does not follow %s", field.Name)
		}
	}
}

func TestADescriptionFromANewerRevisionIsRefused(t *testing.T) {
	description := build(t, pipeline.Options{}).Description()
	description.Revision++
	if _, err := description.Pipeline("run"); err == nil || !strings.Contains(err.Error(), "one version of Kinesix") {
		t.Errorf("got %v", err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
