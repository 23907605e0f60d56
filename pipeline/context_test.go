package pipeline_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/motioncontext"
	"github.com/kinesix/kinesix/pipeline"
)

func TestContextIsSmallAndChangesNothingElse(t *testing.T) {
	_, plain := run(t.Context(), t, pipeline.Options{}, demo(20, nil))
	_, messages := run(t.Context(), t, pipeline.Options{Context: true}, demo(20, nil))
	_, shorter := run(t.Context(), t, pipeline.Options{Context: true}, demo(10, nil))
	if !slices.Equal(shorter[9].Samples[0].Context, messages[9].Samples[0].Context) {
		t.Error("context depends on later frames")
	}
	for i, m := range messages {
		line := m.AppendJSON(nil)
		if err := feedtest.Validate(line); err != nil || len(line) > 3700 || m.ContextBank != motioncontext.Shipped().ID() {
			t.Fatalf("%d bytes, %v: %s", len(line), err, line)
		}
		if slices.ContainsFunc(m.Samples, func(s feed.Sample) bool { return len(s.Context) != motioncontext.Len }) {
			t.Fatalf("a sample lacks context: %s", line)
		}
		m.ContextBank = ""
		for j := range m.Samples {
			m.Samples[j].Context = nil
		}
		if want := plain[i].AppendJSON(nil); !bytes.Equal(m.AppendJSON(nil), want) || bytes.Contains(want, []byte("context")) {
			t.Fatalf("without the option, the message is %s", want)
		}
	}
}

func TestContextNeedsVelocity(t *testing.T) {
	if _, err := pipeline.New(pipeline.Options{Config: must(configs.Load("paper")), Context: true}); err == nil || !strings.Contains(err.Error(), "default model") {
		t.Errorf("got %v", err)
	}
}
