package pipeline_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/pipeline"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// edited is a small scene whose frames pass through a function.
type edited struct {
	*scene.Source
	edit   func(index int, frame *picture.Frame) error
	read   int
	closed bool
}

func (e *edited) Read(ctx context.Context, into *picture.Frame) error {
	if err := e.Source.Read(ctx, into); err != nil || e.edit == nil {
		return err
	}
	e.read++
	return e.edit(e.read-1, into)
}

func (e *edited) Close() error {
	e.closed = true
	return nil
}

func demo(frames int, edit func(int, *picture.Frame) error) *edited {
	return &edited{Source: scene.Demo(64, 48, frames).Source(), edit: edit}
}

func job(name string, source pipeline.Source) pipeline.Job {
	return pipeline.Job{Source: name, Path: name + ".mp4", Open: func(context.Context) (pipeline.Source, error) { return source, nil }}
}

// lines is a Sink that keeps each source's JSON.
type lines struct {
	mu   sync.Mutex
	text map[string][]byte
}

func (l *lines) Write(_ context.Context, m *feed.Message) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.text == nil {
		l.text = map[string][]byte{}
	}
	l.text[m.Source] = append(m.AppendJSON(l.text[m.Source]), '\n')
	return nil
}

func build(t *testing.T, options pipeline.Options) *pipeline.Pipeline {
	t.Helper()
	options.Config, options.Run = configs.Default(), "run"
	p, err := pipeline.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func run(ctx context.Context, t *testing.T, options pipeline.Options, source pipeline.Source) (pipeline.Result, []*feed.Message) {
	t.Helper()
	var sink lines
	result := build(t, options).Run(ctx, job("clip", source), &sink)
	messages := feedtest.Lines(t, string(sink.text["clip"]))
	first, last := messages[0], messages[len(messages)-1]
	if first.Type != feed.TypeStart || last.Status != result.Status || last.Frames != result.Frames || result.Frames != len(messages)-2 {
		t.Fatalf("%d messages from %+v to %+v, for the result %+v", len(messages), first, last, result)
	}
	return result, messages[1 : len(messages)-1]
}

func TestFeaturesAreTheBankOnTheChannels(t *testing.T) {
	options := pipeline.Options{Channels: true, Colour: true}
	result, frames := run(t.Context(), t, options, demo(5, nil))
	if result.Status != feed.Complete || result.Samples != 40 || !slices.Equal(frames[0].Flags, []feed.Flag{feed.FlagFirst}) {
		t.Fatalf("%+v, flags %v", result, frames[0].Flags)
	}
	bank, want := build(t, options).Options().Bank, make([]float32, 6)
	for _, s := range frames[4].Samples {
		if bank.Apply(want, s.Channels); !slices.Equal(s.Features, want) || len(s.Colour) != 18 || s.X > 64 || s.Y > 48 {
			t.Errorf("%+v, want the features %v", s, want)
		}
	}
}

func TestResultsDoNotDependOnCoresOrCompany(t *testing.T) {
	results := func(cores int, names ...string) map[string][]byte {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		var jobs []pipeline.Job
		for _, name := range names {
			jobs = append(jobs, job(name, scene.Demo(20*len(name), 60, 8).Source()))
		}
		var sink lines
		build(t, pipeline.Options{Channels: true}).RunAll(t.Context(), jobs, &sink, func(pipeline.Job, pipeline.Result) {})
		return sink.text
	}
	want := results(1, "clip")["clip"]
	for _, cores := range []int{1, 2, 7} {
		if got := results(cores, "wider", "same", "clip", "tall")["clip"]; !bytes.Equal(got, want) || len(got) == 0 {
			t.Errorf("%d cores:\n%s\nwant\n%s", cores, got, want)
		}
	}
}

func TestAStretchHasTheRowsOfTheWhole(t *testing.T) {
	clip := func() pipeline.Source { // with the frames just before the stretch repeated
		return demo(20, func(i int, frame *picture.Frame) error {
			if at := frame.Time; i > 6 && i < 9 {
				scene.Demo(64, 48, 20).Render(frame, 6)
				frame.Time = at
			}
			return nil
		})
	}
	_, whole := run(t.Context(), t, pipeline.Options{}, clip())
	result, part := run(t.Context(), t, pipeline.Options{Start: 300 * time.Millisecond, Duration: 200 * time.Millisecond}, clip())
	same := func(a, b *feed.Message) bool { return bytes.Equal(a.AppendJSON(nil), b.AppendJSON(nil)) }
	if result.Status != feed.Complete || !slices.EqualFunc(part, whole[9:15], same) {
		t.Errorf("%+v: the frames differ from 9 to 14 of the whole", result)
	}
	if result, _ = run(t.Context(), t, pipeline.Options{Start: time.Minute}, clip()); result.Status != feed.Failed {
		t.Errorf("a start past the end gives %+v", result)
	}
}

func TestGapsAndBreaksAreFlagged(t *testing.T) {
	lost := 0.0
	_, frames := run(t.Context(), t, pipeline.Options{}, demo(6, func(i int, frame *picture.Frame) error {
		switch i {
		case 2:
			frame.Dropped = 2
		case 3:
			frame.Dropped = 60
		case 4:
			frame.Break = picture.Reconnected
		}
		lost += float64(frame.Dropped) / 30
		frame.Time += lost
		return nil
	}))
	var got []string
	for _, m := range frames {
		got = append(got, fmt.Sprint(m.Frame, m.Flags, len(m.Samples)))
	}
	if want := "0 [first] 0, 1 [] 10, 4 [gap] 10, 65 [gap] 0, 66 [reconnect] 0, 67 [] 10"; strings.Join(got, ", ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), want)
	}
}

func TestEachEndingKeepsWhatWasReadAndClosesTheSource(t *testing.T) {
	for _, c := range []struct {
		want feed.Status
		end  func(frame *picture.Frame, cancel func()) error
	}{
		{feed.Damaged, func(*picture.Frame, func()) error { return fmt.Errorf("%w: cut short", picture.ErrDamaged) }},
		{feed.Failed, func(*picture.Frame, func()) error { return fmt.Errorf("unplugged: %w", io.EOF) }},
		{feed.Failed, func(f *picture.Frame, _ func()) error { f.Time = 0; return nil }},
		{feed.Failed, func(f *picture.Frame, _ func()) error { f.Width++; return nil }},
		{feed.Interrupted, func(_ *picture.Frame, cancel func()) error { cancel(); return context.Canceled }},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		source := demo(100, func(i int, frame *picture.Frame) error {
			if i == 7 {
				return c.end(frame, cancel)
			}
			return nil
		})
		if result, _ := run(ctx, t, pipeline.Options{}, source); result.Status != c.want || result.Frames != 7 || !source.closed {
			t.Errorf("%+v, closed %t; want %s after 7 frames", result, source.closed, c.want)
		}
		cancel()
	}
}

func TestASlowSinkHoldsTheSourceBackAndCannotHoldUpCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	source := demo(1000, func(int, *picture.Frame) error { return nil })
	result := build(t, pipeline.Options{}).Run(ctx, job("clip", source), pipeline.SinkFunc(func(writing context.Context, m *feed.Message) error {
		if m.Type == feed.TypeFrame {
			time.AfterFunc(100*time.Millisecond, cancel)
			<-writing.Done()
		}
		return writing.Err()
	}))
	if result.Status == feed.Complete || source.read > 20 || !source.closed {
		t.Errorf("%+v after reading %d frames", result, source.read)
	}
}

func TestAFailedSinkOrWatcherStopsTheSource(t *testing.T) {
	full := errors.New("full")
	refusing := pipeline.SinkFunc(func(_ context.Context, m *feed.Message) error {
		if m.Frame == 3 {
			return full
		}
		return nil
	})
	watched := job("clip", demo(1e6, nil))
	watched.Watch = func(v pipeline.View) error { return refusing(t.Context(), v.Message) }
	p := build(t, pipeline.Options{})
	for _, result := range []pipeline.Result{p.Run(t.Context(), job("clip", demo(1e6, nil)), refusing), p.Run(t.Context(), watched, &lines{})} {
		if result.Status != feed.Failed || !errors.Is(result.Err, full) || result.Frames != 3 {
			t.Errorf("%+v", result)
		}
	}
}

func TestFramesAllocateNothing(t *testing.T) {
	p := build(t, pipeline.Options{Channels: true, Colour: true, Context: true})
	var before, after runtime.MemStats
	p.Run(t.Context(), job("clip", demo(150, nil)), pipeline.SinkFunc(func(_ context.Context, m *feed.Message) error {
		switch m.Frame {
		case 30:
			runtime.ReadMemStats(&before)
		case 130:
			runtime.ReadMemStats(&after)
		}
		return nil
	}))
	// The scheduler allocates a little now and then.
	if count := after.Mallocs - before.Mallocs; count > 25 {
		t.Errorf("%d allocations in 100 frames", count)
	}
}
