package camera_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/kinesix/kinesix/cmd/ingest/internal/address"
	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/cameratest"
	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters/texture"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/saliency"
	_ "github.com/kinesix/kinesix/video/codechook"
)

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, camera.Subcommand) {
		camera.RunChild(os.Stdin, os.Stdout)
		return
	}
	goleak.VerifyTestMain(m)
}

const password = `p@ss:w/rd#?%41&'x y`

// The scenes mostly wait, so they all run at once, which also shows that no camera's
// trouble holds up another.
func TestCameras(t *testing.T) {
	t.Setenv("CAMERA_PASSWORD", password)
	footage := cameratest.Film(t, cameratest.Drift(160, 120))
	scenes := map[string]func(*testing.T, cameratest.Footage){
		"restarted": restarted, "crashed": crashed, "password": passwords, "resized": resized, "capped": capped,
		"settings": settings, "duration": duration, "failing sink": failingSink, "device": missingDevice,
		"certificates": certificates, "digest": digest, "loss": loss, "file": file,
	}
	if !testing.Short() {
		for name, scene := range map[string]func(*testing.T, cameratest.Footage){
			"frozen": frozen, "hung": hung, "still": still, "mjpeg": mjpeg, "slow sink": slowSink, "starved": starved,
			"slow link": slowLink, "paused": paused, "full link": fullLink, "B-frames": lostAmongBFrames,
		} {
			scenes[name] = scene
		}
	}
	var running sync.WaitGroup
	for name, scene := range scenes {
		running.Go(func() { t.Run(name, func(t *testing.T) { scene(t, footage) }) })
	}
	running.Wait()
}

func restarted(t *testing.T, footage cameratest.Footage) {
	server := cameratest.StartRTSP(t, footage, "")
	r := start(t, server.URL())
	if speed := rightward(t, r.more(20)); speed < 0.1 {
		t.Errorf("rightward motion is %v", speed)
	}
	server.Kill()
	r.reaches(camera.Down, "connection was refused")
	server.Start()
	before, first := r.flagged(feed.FlagReconnect)
	if away := first.Wall.Sub(before.Wall).Seconds(); len(first.Samples) > 0 || math.Abs(first.Time-before.Time-away) > 0.01 {
		t.Errorf("after %v s away: %d samples, %v s later", away, len(first.Samples), first.Time-before.Time)
	}
	r.reaches(camera.Live, "")
	if result := r.finish(); result.Status != feed.Interrupted || r.Status().Reconnects != 1 {
		t.Errorf("ended %v with %+v", result.Status, r.Status())
	}
}

func frozen(t *testing.T, footage cameratest.Footage) {
	server := cameratest.StartRTSP(t, footage, "")
	r := start(t, server.URL())
	r.more(5)
	server.Freeze(true)
	r.reaches(camera.Silent, "frames have stopped")
	if status := r.Status(); status.FPS != 0 || status.State.Up() {
		t.Errorf("a silent camera has %+v", status)
	}
	r.reaches(camera.Stalled, "no frame for 8s")
	server.Freeze(false)
	r.flagged(feed.FlagReconnect)
}

func hung(t *testing.T, footage cameratest.Footage) {
	r := start(t, cameratest.StartRTSP(t, footage, "").URL())
	r.more(5)
	r.signal(syscall.SIGSTOP)
	r.flagged(feed.FlagReconnect)
	r.signal(syscall.SIGSTOP) // and the run must still end
}

func crashed(t *testing.T, footage cameratest.Footage) {
	r := start(t, cameratest.StartRTSP(t, footage, "").URL())
	r.more(5)
	r.signal(syscall.SIGKILL)
	r.reaches(camera.Down, "its process ended: signal: killed")
	r.flagged(feed.FlagReconnect)
}

func passwords(t *testing.T, footage cameratest.Footage) {
	host := cameratest.StartRTSP(t, footage, password).Host
	refused := start(t, "rtsp://admin:wr@ng/pass@"+host+"/stream", func(s *camera.Spec) { s.Name = "refused" })
	refused.reaches(camera.Down, "the user name or password was refused")
	refused.finish()

	r := start(t, "rtsp://admin:${CAMERA_PASSWORD}@"+host+"/stream")
	r.more(5)
	pid := cameratest.Children(os.Getpid())[r.Status().Source]
	seen := cameratest.ProcFile(pid, "cmdline") + cameratest.ProcFile(pid, "environ")
	if !strings.Contains(seen, camera.Subcommand) || !strings.Contains(seen, "PATH=") {
		t.Fatalf("the process's arguments and environment were not read: %q", seen)
	}
	r.finish()
	seen += fmt.Sprint(r.Status(), refused.Status(), *r.messages[0], *refused.messages[0], *refused.messages[1])
	for _, secret := range []string{"p@ss", "p%40ss", "wr@ng", "wr%40ng"} {
		if strings.Contains(seen, secret) {
			t.Errorf("%q shows in %q", secret, seen)
		}
	}
}

func resized(t *testing.T, footage cameratest.Footage) {
	server := cameratest.StartRTSP(t, footage, "")
	r := start(t, server.URL())
	for _, width := range []int{320, 128} {
		next := cameratest.Film(t, cameratest.Drift(width, width*3/4))
		r.more(5)
		server.Play(next)
		feedtest.Eventually(t, "the size changes", func() bool { return r.Status().Width == width })
		if speed := rightward(t, r.more(10)); speed < 0.1 {
			t.Errorf("at width %d, rightward motion is %v", width, speed)
		}
	}
	if before, first := r.flagged(feed.FlagResize); before.Width != 160 || first.Width != 320 || len(first.Samples) > 0 {
		t.Errorf("the change is from width %d to %d, with %d samples", before.Width, first.Width, len(first.Samples))
	}
}

func still(t *testing.T, footage cameratest.Footage) {
	server := cameratest.StartRTSP(t, cameratest.Film(t, cameratest.Texture(160, 120)), "")
	r := start(t, server.URL())
	r.reaches(camera.Still, "")
	server.Play(footage)
	r.reaches(camera.Live, "")
	if status := r.Status(); status.Reconnects != 0 {
		t.Errorf("%d reconnects", status.Reconnects)
	}
}

func capped(t *testing.T, footage cameratest.Footage) {
	url := cameratest.StartRTSP(t, footage, "").URL()
	capped := start(t, url, func(s *camera.Spec) { s.Name, s.Options.MaxFPS = "one a second", 1 })
	full := start(t, url)
	want := rightward(t, full.more(20))
	full.finish()
	frames := capped.more(4)
	first, last := frames[1], frames[len(frames)-1]
	if rate := float64(last.Frame-first.Frame) / (last.Time - first.Time); math.Abs(rate-1) > 0.25 {
		t.Errorf("%v frames a second", rate)
	}
	if got := rightward(t, frames); math.Abs(got-want) > 0.2*want {
		t.Errorf("rightward motion is %v under the cap, and %v without", got, want)
	}
}

func settings(t *testing.T, footage cameratest.Footage) {
	r := start(t, cameratest.StartRTSP(t, footage, "").URL(), func(s *camera.Spec) {
		s.Options.Config.Bank, s.Options.Config.Samples = "laguerre", 3
		s.Options.Texture = texture.Shipped()
		s.Options.Config.Analysis.Masks = []saliency.Mask{{Width: 0.5, Height: 1}}
	})
	r.more(1)
	for _, m := range measured(t, r.more(10)) {
		if m.Bank != r.Status().Bank || m.BankName() != "laguerre" || len(m.Samples) != 3 {
			t.Errorf("bank %s, %d samples", m.Bank, len(m.Samples))
		}
		if slices.ContainsFunc(m.Samples, func(s feed.Sample) bool { return s.X < 80 || s.Texture == nil }) {
			t.Errorf("a sample is under the mask, or has no texture: %+v", m.Samples)
		}
	}
	if r.finish(); r.messages[0].Texture != texture.Shipped().ID() {
		t.Errorf("the start message is %+v", r.messages[0])
	}
}

func mjpeg(t *testing.T, _ cameratest.Footage) {
	const rate = 10 // not the 25 that FFmpeg assumes
	host := (&cameratest.MJPEG{Input: cameratest.Drift(160, 120), Rate: rate, Password: password}).Start(t)
	frames := start(t, "http://admin:${CAMERA_PASSWORD}@"+host+"/video").more(6 * rate)[3*rate:]
	first, last := frames[0], frames[len(frames)-1]
	if got := float64(last.Frame-first.Frame) / (last.Time - first.Time); math.Abs(got-rate) > 2.5 || rightward(t, frames) < 0.03 {
		t.Errorf("%v frames a second, moving right at %v", got, rightward(t, frames))
	}
}

func slowSink(t *testing.T, footage cameratest.Footage) {
	r := start(t, cameratest.StartRTSP(t, footage, "").URL())
	r.more(5)
	r.gate.Lock()
	had := r.Status().Dropped
	feedtest.Eventually(t, "frames are dropped", func() bool { return r.Status().Dropped > had+10 })
	r.reaches(camera.Behind, "the output is too slow")
	r.gate.Unlock()
	r.flagged(feed.FlagGap)
	if status := r.Status(); status.Reconnects != 0 {
		t.Errorf("%d reconnects", status.Reconnects)
	}
}

// starved denies the child the CPU for a while, as an overloaded machine would.
func starved(t *testing.T, footage cameratest.Footage) {
	r := start(t, cameratest.StartRTSP(t, footage, "").URL())
	r.more(30)
	r.signal(syscall.SIGSTOP)
	feedtest.Eventually(t, "it falls behind", func() bool { return r.Status().Age > 2 })
	r.signal(syscall.SIGCONT)
	r.flagged(feed.FlagGap)
	r.more(30)
	r.finish()
	frames := r.frames()
	last := frames[len(frames)-1]
	if status := r.Status(); last.Frame+1-len(frames) < 20 || status.Dropped < last.Frame+1-len(frames) {
		t.Errorf("%d frames up to number %d, and %d counted as dropped", len(frames), last.Frame, status.Dropped)
	}
}

func duration(t *testing.T, footage cameratest.Footage) {
	server := cameratest.StartRTSP(t, footage, "")
	short := func(s *camera.Spec) { s.Options.Duration = 500 * time.Millisecond }
	for url, want := range map[string]feed.Status{server.URL(): feed.Complete, server.URL() + "2": feed.Failed} {
		r := start(t, url, short)
		<-r.ended
		if result := r.finish(); result.Status != want || result.Frames > 16 || (result.Frames > 0) != (want == feed.Complete) {
			t.Errorf("%s ended %+v, not %s", url, result, want)
		}
	}
	for _, comesBack := range []bool{true, false} {
		r := start(t, server.URL(), func(s *camera.Spec) { s.Options.Duration = 3 * time.Second })
		r.more(1)
		if server.Kill(); comesBack {
			server.Start()
		}
		if <-r.ended; r.finish().Status != feed.Damaged {
			t.Errorf("a camera that went away ended %+v", r.finish())
		}
	}
}

func file(t *testing.T, _ cameratest.Footage) {
	clip := cliptest.Make(t, "clip.mp4", cameratest.Drift(64, 48)+" "+cliptest.H264)
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(clip))))
	defer server.Close()
	r := start(t, server.URL+"/clip.mp4")
	r.reaches(camera.Stopped, "a file and not a live stream")
	if result := r.finish(); result.Status != feed.Failed || result.Frames > 0 {
		t.Errorf("ended %+v", result)
	}
}

func failingSink(t *testing.T, footage cameratest.Footage) {
	place, _ := address.Parse(cameratest.StartRTSP(t, footage, "").URL())
	c, err := camera.New(camera.Spec{Name: "failing", Address: place, Options: pipeline.Options{Config: configs.Default()}})
	if err != nil {
		t.Fatal(err)
	}
	result := c.Run(t.Context(), pipeline.SinkFunc(func(_ context.Context, m *feed.Message) error {
		if m.Frame > 3 {
			return syscall.ENOSPC
		}
		return nil
	}), nil)
	if result.Status != feed.Failed || !errors.Is(result.Err, syscall.ENOSPC) {
		t.Errorf("ended %+v", result)
	}
}

func missingDevice(t *testing.T, _ cameratest.Footage) {
	start(t, "/dev/v4l/by-id/no-such-camera").reaches(camera.Down, "no such file")
}
