package queue

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats.go"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters/texture"
	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/pipeline"
)

const frames = 12

// bench is a queue with a folder of clips, each of which plays a rendered scene.
type bench struct {
	*testing.T
	nc    *nats.Conn
	queue *Queue
	dir   string
	stall time.Duration
	p     *pipeline.Pipeline
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newBench(t *testing.T, server *feedtest.Server) *bench {
	config := must(configs.Parse([]byte("bank: laguerre\nsamples: 3\nseed: 7\ngrid: 48\nmasks: [{x: 0, y: 0, width: 0.1, height: 0.2}]\n")))
	nc := feedtest.Connect(t, server.URL)
	return &bench{t, nc, must(Open(t.Context(), nc, 0)), t.TempDir(), time.Minute, must(pipeline.New(pipeline.Options{Config: config, Channels: true, Texture: texture.Shipped()}))}
}

func (b *bench) submit(paths ...string) {
	var clips []Clip
	for _, path := range paths {
		clips = append(clips, Clip{filepath.Base(path), path})
	}
	must(b.queue.Submit(b.Context(), b.p, clips))
}

func touch(dir, name string) string {
	file := must(os.Create(filepath.Join(dir, name)))
	file.Close()
	return file.Name()
}

// faulty plays the scene, and calls fault before each frame.
type faulty struct {
	pipeline.Source
	frame int
	fault func(frame int) error
}

func play(fault func(frame int) error) pipeline.Source {
	return &faulty{Source: scene.Demo(64, 48, frames).Source(), fault: fault}
}

func (f *faulty) Read(ctx context.Context, into *picture.Frame) error {
	if f.frame++; f.fault != nil {
		if err := f.fault(f.frame - 1); err != nil {
			return err
		}
	}
	return f.Source.Read(ctx, into)
}

func (b *bench) work(ctx context.Context, fault func(frame int) error) error {
	return b.queue.Work(ctx, Worker{
		Name: "w", Roots: must(NewRoots([]string{b.dir})), Jobs: 2, Tries: 2, Lease: time.Minute, Stall: b.stall, UntilEmpty: true,
		Open: func(context.Context, string, pipeline.Options) (pipeline.Source, error) { return play(fault), nil },
		Publisher: func(ctx context.Context) (Publisher, error) {
			return feed.NewPublisher(ctx, b.nc, feed.PublisherOptions{})
		},
		Report: func(Record) {}, Warn: func(err error) { b.Log(err) },
	})
}

func (b *bench) finish(fault func(frame int) error) []Record {
	if err := b.work(b.Context(), fault); err != nil {
		b.Fatal(err)
	}
	return must(b.queue.Wait(b.Context(), b.p.Options().Run))
}

func TestRetryGivesTheFramesOfADirectRun(t *testing.T) {
	t.Parallel()
	feedtest.EachVersion(t, func(t *testing.T, server *feedtest.Server) {
		b := newBench(t, server)
		path := touch(b.dir, "a")
		b.submit(path)

		// One worker is stopped midway, which is no try; the next fails once.
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		if err := b.work(ctx, func(frame int) error {
			if frame == 4 {
				stop()
			}
			return ctx.Err()
		}); err != nil {
			t.Fatal(err)
		}
		var failed atomic.Bool
		records := b.finish(func(frame int) error {
			if frame == 8 && !failed.Swap(true) {
				return errors.New("the disk hiccuped")
			}
			return nil
		})
		if r := records[0]; r.State != Done || r.Tries != 2 || r.Frames != frames || r.Error != "" {
			t.Errorf("%+v", r)
		}

		var want []*feed.Message
		job := pipeline.Job{Source: "a", Path: path, Open: func(context.Context) (pipeline.Source, error) { return play(nil), nil }}
		b.p.Run(t.Context(), job, pipeline.SinkFunc(func(_ context.Context, m *feed.Message) error {
			want = append(want, must(feed.Decode(m.AppendJSON(nil))))
			return nil
		}))
		if diff := cmp.Diff(want, feedtest.Stored(t, b.nc, feed.Subscription{})); diff != "" {
			t.Error(diff)
		}

		if err := b.queue.Forget(t.Context(), records); err != nil || len(must(b.queue.Records(t.Context(), ""))) != 0 {
			t.Errorf("the record was not forgotten: %v", err)
		}
	})
}

func TestClipsOutsideTheRootsAreSetAside(t *testing.T) {
	t.Parallel()
	b := newBench(t, feedtest.StartServer(t))
	sibling := b.dir + "-more"
	link := filepath.Join(b.dir, "link")
	if err := errors.Join(os.Mkdir(sibling, 0o755), os.Symlink(touch(sibling, "target"), link), os.Mkdir(filepath.Join(b.dir, "folder"), 0o755)); err != nil {
		t.Fatal(err)
	}
	touch(sibling, "dots")
	b.submit(touch(sibling, "beside"), link, b.dir+"/../"+filepath.Base(sibling)+"/dots", "relative", b.dir+"/missing", b.dir+"/folder")

	records := b.finish(func(int) error { t.Error("a file was opened"); return nil })
	for _, r := range records {
		if r.State != Failed || r.Tries != 2 || !strings.Contains(r.Error, "--root") && r.Source != "folder" {
			t.Errorf("%+v", r)
		}
	}
	messages := feedtest.Stored(t, b.nc, feed.Subscription{Sources: []string{"link"}})
	if len(records) != 6 || len(messages) != 2 || messages[1].Status != feed.Failed {
		t.Errorf("%d records; subscribers got %v", len(records), messages)
	}
}

func TestDamagedClipIsNotTriedAgain(t *testing.T) {
	t.Parallel()
	b := newBench(t, feedtest.StartServer(t))
	b.submit(touch(b.dir, "a"))
	if _, err := b.nc.Request(streams.QueueSubject, []byte("not a job"), feedtest.Deadline); err != nil {
		t.Fatal(err)
	}
	r := b.finish(func(frame int) error {
		if frame == 5 {
			return picture.ErrDamaged
		}
		return nil
	})[0]
	if r.State != Damaged || r.Tries != 1 || r.Frames != 5 {
		t.Errorf("%+v", r)
	}
}

func TestClipThatKillsItsWorkersIsSetAside(t *testing.T) {
	t.Parallel()
	b := newBench(t, feedtest.StartServer(t))
	b.submit(touch(b.dir, "a"))
	left := must(b.queue.Records(t.Context(), ""))[0]
	left.State, left.Tries, left.Worker = Running, 2, "gone"
	if err := b.queue.save(t.Context(), left); err != nil {
		t.Fatal(err)
	}
	r := b.finish(func(int) error { t.Error("the clip was read again"); return nil })[0]
	messages := feedtest.Stored(t, b.nc, feed.Subscription{})
	if r.State != Failed || !strings.Contains(r.Error, "gone died") || len(messages) != 2 || messages[1].Error != r.Error {
		t.Errorf("%+v; subscribers got %v", r, messages)
	}
}

func TestStalledClipsGiveUpTheirSlots(t *testing.T) {
	t.Parallel()
	b := newBench(t, feedtest.StartServer(t))
	b.stall = time.Second
	b.submit(touch(b.dir, "a"))
	// Like a dead mount, the read takes no notice of being cancelled.
	r := b.finish(func(frame int) error {
		if frame == 5 {
			<-t.Context().Done()
		}
		return nil
	})[0]
	messages := feedtest.Stored(t, b.nc, feed.Subscription{})
	if end := messages[len(messages)-1]; r.State != Failed || r.Tries != 2 || !strings.Contains(r.Error, "no frame") || end.Error != r.Error {
		t.Errorf("%+v; subscribers got %+v", r, end)
	}
}

func TestFullStoreStopsTheWorkerAndKeepsTheJob(t *testing.T) {
	t.Parallel()
	b := newBench(t, feedtest.StartServer(t))
	config := must(b.queue.js.Stream(t.Context(), "KINESIX_CLIPS")).CachedInfo().Config
	config.MaxBytes = 3000
	must(b.queue.js.UpdateStream(t.Context(), config))
	b.submit(touch(b.dir, "a"))
	if err := b.work(t.Context(), nil); !errors.Is(err, feed.ErrStoreFull) {
		t.Fatal(err)
	}

	config.MaxBytes = -1
	must(b.queue.js.UpdateStream(t.Context(), config))
	if r := b.finish(nil)[0]; r.State != Done {
		t.Errorf("%+v", r)
	}
	feedtest.CheckWhole(t, feedtest.Stored(t, b.nc, feed.Subscription{}), 1)
}

func TestSettingsTooLargeForAMessageAreRefused(t *testing.T) {
	t.Parallel()
	b := newBench(t, feedtest.StartServer(t, "max_payload: 8KB"))
	if n, err := b.queue.Submit(t.Context(), b.p, []Clip{{"a", "/a"}}); n != 0 || err == nil || !strings.Contains(err.Error(), "fewer texture filters") {
		t.Errorf("queued %d: %v", n, err)
	}
}

func TestLeaseIsRenewedUntilFiveMinutesWithoutAFrame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var count atomic.Int64
		began, ticks := time.Now(), 0
		time.AfterFunc(4*time.Minute-time.Millisecond, func() { count.Add(1) })
		whileMoving(t.Context(), time.Second, 5*time.Minute, &count, func(int) { ticks++ })
		if took := time.Since(began); took != 9*time.Minute || ticks != 9*60 {
			t.Errorf("with a frame after four minutes, renewed %d times in %v", ticks, took)
		}
	})
}

func TestStoredFormats(t *testing.T) {
	var j job
	if err := decode(must(os.ReadFile("testdata/job1.json")), &j); err != nil {
		t.Fatal(err)
	}
	if o := must(j.Settings.Pipeline(j.Run)).Options(); j.Path != "/data/street.mp4" || o.Config.Samples != 3 || o.Bank.ID() != j.Settings.BankID || !o.Channels {
		t.Errorf("%+v", j)
	}
	j.Settings.ModelID = "default@000000"
	if _, err := j.Settings.Pipeline(j.Run); err == nil {
		t.Error("a job for another motion model was accepted")
	}

	var r Record
	if err := decode(must(os.ReadFile("testdata/record1.json")), &r); err != nil || r.State != Failed || r.Tries != 3 || r.key() != j.key() {
		t.Errorf("%+v, %v", r, err)
	}
	if err := decode([]byte(`{"version":3}`), &j); !errors.Is(err, feed.ErrNewerSchema) {
		t.Errorf("version 3: %v", err)
	}
}
