package camera_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/kinesix/kinesix/cmd/ingest/internal/address"
	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/cameratest"
	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/pipeline"
)

// run is a camera under test, and its sink.
type run struct {
	*camera.Camera
	t      *testing.T
	finish func() pipeline.Result // stops it, and checks the shape of the whole run
	ended  chan struct{}

	gate     sync.Mutex // held to block the sink
	mu       sync.Mutex
	messages []*feed.Message
}

func start(t *testing.T, url string, adjust ...func(*camera.Spec)) *run {
	t.Helper()
	place, err := address.Parse(url)
	if err != nil {
		t.Fatal(err)
	}
	spec := camera.Spec{Name: t.Name(), Address: place, Options: pipeline.Options{Config: configs.Default()}}
	for _, change := range adjust {
		change(&spec)
	}
	r := &run{t: t, ended: make(chan struct{})}
	if r.Camera, err = camera.New(spec); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	var result pipeline.Result
	go func() { result = r.Run(ctx, r, nil); close(r.ended) }()
	r.finish = sync.OnceValue(func() pipeline.Result {
		cancel()
		<-r.ended
		r.checkRun()
		return result
	})
	t.Cleanup(func() { r.finish() })
	return r
}

func (r *run) Write(_ context.Context, m *feed.Message) error {
	r.gate.Lock()
	defer r.gate.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.messages = append(r.messages, feedtest.Lines(r.t, string(m.AppendJSON(nil))+"\n")...)
	return nil
}

func (r *run) frames() []*feed.Message {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.messages), func(m *feed.Message) bool { return m.Type != feed.TypeFrame })
}

// more waits for the next n frames.
func (r *run) more(n int) []*feed.Message {
	r.t.Helper()
	had := len(r.frames())
	feedtest.Eventually(r.t, "frames come", func() bool { return len(r.frames()) >= had+n })
	return r.frames()[had:]
}

func (r *run) reaches(state camera.State, why string) {
	r.t.Helper()
	feedtest.Eventually(r.t, fmt.Sprintf("the camera is %s: %s", state, why), func() bool {
		status := r.Status()
		return status.State == state && strings.Contains(status.Error, why)
	})
}

// flagged waits for a frame with the flag, and returns the first and the one before it.
func (r *run) flagged(flag feed.Flag) (before, frame *feed.Message) {
	r.t.Helper()
	feedtest.Eventually(r.t, "a frame is flagged "+string(flag), func() bool {
		frames := r.frames()
		i := slices.IndexFunc(frames, func(m *feed.Message) bool { return slices.Contains(m.Flags, flag) })
		if i > 0 {
			before, frame = frames[i-1], frames[i]
		}
		return i > 0
	})
	return before, frame
}

func (r *run) signal(signal syscall.Signal) {
	r.t.Helper()
	pid, ok := cameratest.Children(os.Getpid())[r.Status().Source]
	if !ok {
		r.t.Fatal("the camera has no process")
	}
	if err := syscall.Kill(pid, signal); err != nil {
		r.t.Fatal(err)
	}
}

func (r *run) checkRun() {
	frames, last := r.frames(), r.messages[len(r.messages)-1]
	if r.messages[0].Type != feed.TypeStart || last.Type != feed.TypeEnd || last.Frames != len(frames) || len(r.messages) != len(frames)+2 {
		r.t.Errorf("not one start, the frames and one end that counts them: ends %+v", last)
	}
	for i, m := range frames[min(1, len(frames)):] {
		if before := frames[i]; m.Frame <= before.Frame || m.Time <= before.Time || m.Run != last.Run || m.Wall.IsZero() {
			r.t.Errorf("frame %d at %v follows frame %d at %v", m.Frame, m.Time, before.Frame, before.Time)
		} else if skipped := m.Frame > before.Frame+1; skipped != slices.Contains(m.Flags, feed.FlagGap) {
			r.t.Errorf("frame %d follows frame %d, with flags %v", m.Frame, before.Frame, m.Flags)
		}
	}
	if _, left := cameratest.Children(os.Getpid())[last.Source]; left {
		r.t.Error("its process is still running")
	}
}

// measured returns the frames that have samples, which most must.
func measured(t *testing.T, frames []*feed.Message) []*feed.Message {
	t.Helper()
	with := slices.DeleteFunc(slices.Clone(frames), func(m *feed.Message) bool { return len(m.Samples) == 0 })
	if 2*len(with) <= len(frames) {
		t.Fatalf("only %d of %d frames have samples", len(with), len(frames))
	}
	return with
}

// rightward is the mean motion to the right, by the orthonormal bank.
func rightward(t *testing.T, frames []*feed.Message) (mean float64) {
	t.Helper()
	count := 0
	for _, m := range measured(t, frames) {
		for _, sample := range m.Samples {
			mean, count = mean+float64(sample.Features[2]-sample.Features[3]), count+1
		}
	}
	return mean / float64(count)
}
