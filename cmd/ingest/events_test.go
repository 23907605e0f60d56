package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/cameratest"
	"github.com/kinesix/kinesix/events"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/streams"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

// twoWalks goes right from 1 s to 2.5 s, and from 4 s until the clip ends at 5 s.
func twoWalks(t float64) (x, y float64) {
	return -0.48 + 0.12*(min(max(t-1, 0), 1.5)+max(t-4, 0)), 0
}

func TestEventsByDayAndNightFromEveryFormat(t *testing.T) {
	t.Parallel()
	d := desk{t, t.TempDir()}
	cliptest.Write(t, d.path("clips/.keep"), nil)
	d.record("clips/day.mp4", day, room(151, twoWalks))
	d.record("clips/night.mp4", night, room(151, twoWalks))
	d.run(examples(t, "events.md", "sh")[4])

	got := d.columns("events.csv")
	if rows := fmt.Sprint(got["source"], got["region"]); rows != "[day day day day night night night night] [ r1c1  r1c1  r1c1  r1c1]" {
		t.Fatal(d.read("events.csv"))
	}
	near := func(column string, within float64, want ...float64) bool {
		return floats.Distance(d.numbers(got[column]), slices.Repeat(want, 8/len(want)), math.Inf(1)) <= within
	}
	if !near("start", 0.3, 1, 1, 4, 4) || !near("end", 0.2, 2.5, 2.5, 5, 5) || !near("vx", 5, 14.4) || !near("vy", 2, 0) || !near("speed", 5, 14.4) {
		t.Error(d.read("events.csv"))
	}
	for i, peak := range d.numbers(got["peak"]) {
		if ball := math.Pi * 0.15 * 0.15 * 3 / 4 * float64(1+i%2); peak < 0.8*ball || peak > 2*ball { // its edge is blurred outward
			t.Errorf("event %d has a peak of %v, for a ball of %.3f", i, peak, ball)
		}
	}
	for _, saved := range []string{"all.jsonl", "samples.csv", "frames.csv --rows frames", "done/"} {
		d.run("ingest clips --cells 2x1 --out " + saved + "; reduce events --out again.csv " + strings.Fields(saved)[0])
		again := d.columns("again.csv")
		if again["run"] = got["run"]; fmt.Sprint(again) != fmt.Sprint(got) {
			t.Errorf("%s gives\n%s", saved, d.read("again.csv"))
		}
	}
	for flags, want := range map[string]int{"--gap 2": 4, "--shortest 1.2s": 4, "--sensitivity 0.01": 0} {
		if table := d.run("reduce events clips.parquet " + flags); strings.Count(table, "\n") != 1+want {
			t.Errorf("%s gives\n%s", flags, table)
		}
	}
	if got := testbin.Finish(t, d.shell("ingest clips --every 1 --out - | reduce events -")); got.Status != 1 || !strings.Contains(got.Stderr, "bins") {
		t.Errorf("a table of bins gives %+v", got)
	}
	if table := d.run("ingest clips/day.mp4 --max-fps 2 --out - | reduce events -"); strings.Count(table, "\n") != 3 {
		t.Errorf("two frames a second give\n%s", table)
	}
}

func TestNoiseLightingAndShakingAreNoEvents(t *testing.T) {
	t.Parallel()
	d, random := desk{t, t.TempDir()}, rand.New(rand.NewPCG(3, 4))
	shaking := room(90)
	shaking.Layers[0].Path = func(float64) (x, y float64) { return 0.01 * random.NormFloat64(), 0.01 * random.NormFloat64() }
	d.record("shaking.mp4", day, shaking)
	d.record("night.mp4", night, room(90))
	d.record("still.mp4", day, room(90))
	switched := cliptest.Make(t, "switched.mp4", "-i % -vf lutyuv=y=val/2:enable='between(t,1,2)' "+cliptest.H264, d.path("still.mp4"))
	if table := d.run("ingest . " + switched + " --cells 4x3 --out - | reduce events -"); strings.Count(table, "\n") != 1 {
		t.Error(table)
	}
}

func TestResultsWithoutMotionAreNotTakenForStill(t *testing.T) {
	feedtest.Embedded(t)
	d := newDesk(t, 15, "ball.mp4")
	d.ingest(0, "ball.mp4 --config paper --out paper.csv --rows frames")
	d.ingest(0, "ball.mp4 --config paper")
	released := testbin.Root() + "/testdata/0.1.0/"
	for _, input := range []string{"paper.csv", released + "channels.jsonl", released + "done", ""} {
		if got := testbin.Finish(t, d.command("reduce", "events "+input)); got.Status != 1 || !strings.Contains(got.Stderr, `no "motion"`) {
			t.Errorf("%s: %+v", input, got)
		}
	}
	d.ingest(0, "ball.mp4 --channels")
	d.run("reduce serve --bank laguerre --no-follow")
	if table := d.run("reduce events"); strings.Count(table, "\n") != 2 {
		t.Errorf("a store with one run that has motion, under two banks, gives\n%s", table)
	}
}

// circling goes round once in two seconds.
func circling(t float64) (x, y float64) {
	return -0.4 + 0.06*math.Cos(math.Pi*t), 0.06 * math.Sin(math.Pi*t)
}

// doorway returns footage of a ball at rest in the left half, and of it going round.
func doorway(tb testing.TB, l light) (still, moving cameratest.Footage) {
	film := func(path scene.Path) cameratest.Footage {
		options, input := l.film(tb, room(60, path))
		return cameratest.Film(tb, options, input)
	}
	return film(scene.Drift(-0.34, 0, 0, 0)), film(circling)
}

func TestTheManualGoesFromACameraToEventsAndLabels(t *testing.T) {
	d := desk{t, t.TempDir()}
	still, moving := doorway(t, day)
	door := cameratest.StartRTSP(t, still, "")
	list := strings.Replace(examples(t, "events.md", "yaml")[0], "rtsp://192.0.2.10/stream", door.URL(), 1)
	service, commands := cameratest.Serve(t, list), examples(t, "events.md", "sh")
	follower := feedtest.Start(t, d.shell("exec "+commands[0]))
	js := feedtest.Streams(t, feedtest.Connect(t, ""))
	feedtest.Eventually(t, "the follower has subscribed", func() bool {
		stream, err := js.Ensure(t.Context(), streams.Events)
		return err == nil && stream.CachedInfo().State.Consumers > 0
	})
	seen := func(want string) {
		t.Helper()
		feedtest.Eventually(t, want, func() bool {
			got := ""
			for line := range strings.Lines(follower.Stdout.String()) {
				var e events.Event
				if json.Unmarshal([]byte(line), &e) == nil && e.Region == "step" {
					got += string(e.Type) + " "
				}
			}
			return got == want
		})
	}
	const step = `\{camera="door",region="step"\} `
	expect(t, service, map[string]string{"metrics": `kinesix_motion_moving_ratio` + step + `0\n`})

	door.Kill()
	service.WaitFor(camera.Down)
	door.Start()
	service.WaitFor(camera.Live)
	time.Sleep(time.Second / 2) // longer than a start takes
	expect(t, service, map[string]string{"metrics": `kinesix_events_total\{camera="door",region=""\} 0\n`})

	door.Play(moving)
	seen("start ")
	expect(t, service, map[string]string{
		"metrics":           `(?s)kinesix_event_open` + step + `1.*kinesix_events_total` + step + `1.*kinesix_motion_moving_ratio` + step + `0\.`,
		"live/door/history": `"type":"start"[^}]*"region":"step"`,
	})
	for label, path := range map[string]scene.Path{"circling": circling, "passing": scene.Drift(-0.4, 0, 0.4, 0)} {
		cliptest.Write(t, d.path("clips/"+label+"/.keep"), nil)
		d.record("clips/"+label+"/day.mp4", day, room(60, path))
		d.record("clips/"+label+"/night.mp4", night, room(60, path))
	}
	d.run(commands[2])
	feedtest.Start(t, d.shell("exec "+commands[3]))
	expect(t, service, map[string]string{"live/door/history": `"label":"circling"`})

	door.Kill() // and no frame ever says that the motion is over
	seen("start end ")
	expect(t, service, map[string]string{"metrics": `(?s)kinesix_event_open` + step + `0.*kinesix_motion_moving_ratio` + step + `0\n`})
	door.Start()
	seen("start end start ")
	service.Reload(list + "    samples: 5\n")
	seen("start end start end start ")
	expect(t, service, map[string]string{"live/door/history": `("type":"end"[^}]*"region":"step".*){2}`})

	if status := service.Interrupt(); status != 0 {
		t.Errorf("exit status %d\n%s", status, service.Stderr.String())
	}
	d.run(commands[1])
	published := d.columns("events.csv")
	if len(published["end"]) != 6 || slices.Contains(published["end"], "") || slices.Contains(published["wall"], "") {
		t.Error(d.read("events.csv"))
	}
	if found := d.run("reduce events"); found != d.read("events.csv") {
		t.Errorf("the stored frames give\n%s\nand the service published\n%s", found, d.read("events.csv"))
	}
}

// BenchmarkEventStart times a start, from just before the camera sends the first frame
// with motion until a subscriber has the message.
func BenchmarkEventStart(b *testing.B) {
	for name, l := range map[string]light{"day": day, "night": night} {
		b.Run(name, func(b *testing.B) {
			still, moving := doorway(b, l)
			door := cameratest.StartRTSP(b, still, "")
			service := cameratest.Serve(b, "cameras: [{name: door, url: '"+door.URL()+"'}]")
			inbox, err := feedtest.Connect(b, "").SubscribeSync(feed.Events.Subject("door"))
			if err != nil {
				b.Fatal(err)
			}
			await := func(kind events.Type) {
				if msg, err := inbox.NextMsg(feedtest.Deadline); err != nil || !strings.Contains(string(msg.Data), `"type":"`+string(kind)) {
					b.Fatal("no ", kind, ": ", err)
				}
			}
			service.WaitFor(camera.Live)
			var delays []float64
			for b.Loop() {
				time.Sleep(2 * time.Second)
				began := time.Now()
				door.Play(moving)
				await(events.Started)
				delays = append(delays, time.Since(began).Seconds())
				door.Play(still)
				await(events.Ended)
			}
			slices.Sort(delays)
			b.ReportMetric(delays[len(delays)/2], "s-median")
			b.ReportMetric(delays[len(delays)-1], "s-worst")
		})
	}
}
