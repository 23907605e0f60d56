package results_test

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/results"
	"github.com/kinesix/kinesix/internal/app/table"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, target string, options results.Options) *results.Sink {
	t.Helper()
	sink, err := results.Open(target, options)
	must(t, err)
	return sink
}

func frame(source string, number int, features ...float32) *feed.Message {
	return &feed.Message{
		Schema: 1, Type: feed.TypeFrame, Source: source, Run: "r", Bank: "b@1", Model: "m@2", Frame: number, Time: 0.5, Width: 64, Height: 48,
		Samples: []feed.Sample{{X: 1, Y: 2, Saliency: 0.25, Features: features}},
	}
}

func send(t *testing.T, sink *results.Sink, source string, frames int, status feed.Status) {
	t.Helper()
	edge := feed.Message{Schema: 1, Type: feed.TypeStart, Source: source, Run: "r", Bank: "b@1", Path: source + ".mp4"}
	err := sink.Write(t.Context(), &edge)
	for i := range frames {
		err = errors.Join(err, sink.Write(t.Context(), frame(source, i, 0.1, -3)))
	}
	edge.Type, edge.Frames, edge.Status = feed.TypeEnd, frames, status
	if err := errors.Join(err, sink.Write(t.Context(), &edge)); err != nil {
		t.Error(err)
	}
}

func lines(t *testing.T, path string) []string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

func TestOneFileAppearsAtClose(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.jsonl")
	sink := open(t, path, results.Options{})
	var sources sync.WaitGroup
	for i := range 4 {
		sources.Go(func() { send(t, sink, fmt.Sprint("clip", i), 500, feed.Interrupted) })
	}
	sources.Wait()
	if _, err := os.Stat(path); err == nil {
		t.Error("the file appeared early")
	}
	must(t, sink.Close())
	if got := lines(t, path); len(got) != 4*502 || !strings.Contains(got[len(got)-1], `"interrupted"`) {
		t.Errorf("%d lines, ending %s", len(got), got[len(got)-1])
	}
}

func TestFailureKeepsAnEarlierResult(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv")
	must(t, os.WriteFile(path, []byte("earlier"), 0o644))
	sink := open(t, path, results.Options{})
	send(t, sink, "missing", 0, feed.Failed)
	must(t, sink.Close())
	if got := lines(t, path); got[0] != "earlier" {
		t.Errorf("file = %q", got)
	}
}

func TestFolderHasAFilePerSource(t *testing.T) {
	t.Chdir(t.TempDir())
	sink := open(t, "out/", results.Options{Format: "parquet"})
	for _, source := range []string{"a", "a", "../b"} {
		send(t, sink, source, 2, feed.Complete)
	}
	got, _ := filepath.Glob("out/*")
	if want := []string{"out/a.2.parquet", "out/a.parquet", "out/b.parquet"}; !slices.Equal(got, want) {
		t.Errorf("files = %v, want %v", got, want)
	}
	must(t, sink.Close())
}

func TestStandardOutputIsPrompt(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	defer func(stdout *os.File) { os.Stdout = stdout; r.Close(); w.Close() }(os.Stdout)
	os.Stdout = w
	must(t, r.SetReadDeadline(time.Now().Add(time.Minute)))
	sink, reader := open(t, "-", results.Options{}), bufio.NewReader(r)
	for _, live := range []bool{true, false} {
		m := frame("door", 1, 1)
		m.Live = live
		must(t, sink.Write(t.Context(), m))
		_, err = reader.ReadString('\n')
		must(t, err)
	}
	must(t, sink.Close())
}

func TestCSV(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.CSV")
	sink := open(t, path, results.Options{})
	send(t, sink, "=1+1,x", 1, feed.Complete)
	must(t, sink.Close())
	want := []string{
		"schema,source,run,frame,time,wall,width,height,bank,model,flags,x,y,saliency,feature_1,feature_2,vx,vy," +
			"motion_speed,motion_vx,motion_vy,motion_moving,background_vx,background_vy,background_zoom,background_roll,status",
		`1,"'=1+1,x",r,0,0.5,,64,48,b@1,m@2,,1,2,0.25,0.1,-3,,,,,,,,,,,complete`,
	}
	if got := lines(t, path); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestUnclearFormat(t *testing.T) {
	t.Chdir(t.TempDir())
	for target, format := range map[string]string{"clip.mp4": "", "results": "", "a.csv": "parquet", "-": "xml"} {
		if _, err := results.Open(target, results.Options{Format: format}); !errors.Is(err, results.ErrFormat) {
			t.Errorf("Open(%q, %q) = %v", target, format, err)
		}
	}
}

func TestFinished(t *testing.T) {
	options := results.Options{Format: "csv", Settings: "seed=1"}
	rerun := func(t *testing.T, status feed.Status) {
		sink := open(t, "out/", options)
		send(t, sink, "a", 3+len(status), status)
		must(t, sink.Close())
	}
	for name, change := range map[string]func(*testing.T, *results.Options){
		"nothing":         func(*testing.T, *results.Options) {},
		"settings":        func(_ *testing.T, o *results.Options) { o.Settings = "seed=2" },
		"format":          func(_ *testing.T, o *results.Options) { o.Format = "jsonl" },
		"input touched":   func(t *testing.T, _ *results.Options) { must(t, os.Chtimes("a.mp4", time.Time{}, time.Unix(1, 0))) },
		"output deleted":  func(t *testing.T, _ *results.Options) { must(t, os.Remove("out/a.csv")) },
		"output cut":      func(t *testing.T, _ *results.Options) { must(t, os.Truncate("out/a.csv", 10)) },
		"interrupted run": func(t *testing.T, _ *results.Options) { rerun(t, feed.Interrupted) },
		"damaged run":     func(t *testing.T, _ *results.Options) { rerun(t, feed.Damaged) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			must(t, os.WriteFile("a.mp4", []byte("video"), 0o644))
			must(t, os.WriteFile("elsewhere.mp4", []byte("video"), 0o644))
			rerun(t, feed.Complete)
			later := options
			change(t, &later)
			sink := open(t, "out/", later)
			if got := sink.Saved().Finished("a", "./a.mp4"); got != (name == "nothing" || name == "interrupted run") {
				t.Errorf("Finished = %v", got)
			}
			if sink.Saved().Finished("a", "elsewhere.mp4") {
				t.Error("another path counts as finished")
			}
		})
	}
}

func TestAPartNeverReplacesTheWhole(t *testing.T) {
	for format, part := range map[string]string{"jsonl": "out/a.partial.jsonl", "parquet": "out/_a.parquet.partial"} {
		t.Chdir(t.TempDir())
		must(t, os.WriteFile("a.mp4", []byte("video"), 0o644))
		run := func(frames int, status feed.Status, wantFrames int, wantPart bool) {
			t.Helper()
			sink := open(t, "out/", results.Options{Format: format, Settings: "s"})
			send(t, sink, "a", frames, status)
			must(t, sink.Close())
			files, err := results.List([]string{"out"})
			must(t, err)
			got, _, err := read(t, files[0])
			must(t, err)
			if _, err := os.Stat(part); len(files) != 1 || len(got)-2 != wantFrames || (err == nil) != wantPart {
				t.Errorf("%s, after %d frames %s: %v has %d frames, and the part: %v", format, frames, status, files, len(got)-2, err)
			}
		}
		run(1, feed.Interrupted, 1, false)
		run(2, feed.Interrupted, 2, false)
		run(9, feed.Complete, 9, false)
		run(3, feed.Interrupted, 9, true)
		run(4, feed.Failed, 9, true)
		run(8, feed.Complete, 8, false)
	}
}

func TestEachRecordingOfACameraIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, run := range []string{"monday", "tuesday", "monday"} {
		sink := open(t, "out/", results.Options{})
		for _, m := range clip("door", feed.Interrupted, moving(1, 1)) {
			m.Live, m.Run = true, run
			must(t, sink.Write(t.Context(), m))
		}
		must(t, sink.Close())
	}
	if got, _ := results.List([]string{"out"}); !slices.Equal(got, []string{"out/door.2.jsonl", "out/door.jsonl"}) {
		t.Errorf("files = %v", got)
	}
}

func TestPlainTables(t *testing.T) {
	label, start := "=walk", math.NaN()
	for name, want := range map[string][]string{"a.csv": {"label,start", "'=walk,"}, "a.jsonl": {`{"label":"=walk","start":null}`}} {
		path := filepath.Join(t.TempDir(), name)
		out, err := results.CreateTable(path, []table.Column{{Name: "label", Value: &label}, {Name: "start", Value: &start}}, results.Options{})
		must(t, err)
		must(t, errors.Join(out.WriteRow(), out.Commit()))
		if got := lines(t, path); !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	}
}
