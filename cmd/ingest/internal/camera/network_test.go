package camera_test

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/cameratest"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/feedtest"
)

// loss loses a whole frame in two ways, and a part of a key frame. There is one in every 15.
func loss(t *testing.T, _ cameratest.Footage) {
	footage := cameratest.Film(t, cameratest.Drift(320, 240))
	damaged := func(m *feed.Message) bool { return slices.Contains(m.Flags, feed.FlagDamage) }
	for loss, untilKey := range map[cameratest.Loss]int{{Frame: 20, Packet: -1}: 9, {Frame: 20, Relayed: true}: 9, {Frame: 30, Packet: 2}: 14} {
		server := cameratest.StartRTSP(t, footage, "")
		r := start(t, server.URL())
		r.reaches(camera.Live, "")
		want := rightward(t, r.more(20))
		server.Lose(loss)
		_, first := r.flagged(feed.FlagDamage)
		feedtest.Eventually(t, "a key frame mends it", func() bool { return !slices.ContainsFunc(r.more(5), damaged) })
		r.finish()
		lasted := 0.0
		for _, m := range r.frames() {
			switch {
			case damaged(m):
				lasted = m.Time - first.Time
			case m.Time > first.Time-0.5 && len(m.Samples) > 0:
				if got := rightward(t, []*feed.Message{m}); math.Abs(got-want) > 0.4*want {
					t.Errorf("%+v: frame %d, %.2f s after the loss, moves at %v and not %v", loss, m.Frame, m.Time-first.Time, got, want)
				}
			}
		}
		if frames := int(math.Round(lasted * cameratest.Rate)); frames < untilKey-1 && r.Status().Dropped <= 1 || frames > untilKey+3 {
			t.Errorf("%+v: the damage lasted %d frames, and the key frame came after %d", loss, frames, untilKey)
		}
	}
}

func slowLink(t *testing.T, footage cameratest.Footage) {
	link := cameratest.StartLink(t, cameratest.StartRTSP(t, footage, "").Host)
	r := start(t, "rtsp://"+link.Host+"/stream")
	r.more(10)
	link.BytesPerSecond.Store(footage.BytesPerSecond() / 2)
	r.reaches(camera.Behind, "the link is too slow")
	feedtest.Eventually(t, "the lag and the rate show it", func() bool { s := r.Status(); return s.Lag > 1.5 && s.FPS < 22 })
	r.flagged(feed.FlagReconnect)
	if status := r.Status(); status.State.Up() || status.Dropped < cameratest.Rate {
		t.Errorf("after shedding the backlog: %+v", status)
	}
	link.BytesPerSecond.Store(0)
	r.reaches(camera.Live, "")
}

func paused(t *testing.T, _ cameratest.Footage) {
	server := &cameratest.MJPEG{Input: cameratest.Drift(160, 120), Rate: 15}
	r := start(t, "http://"+server.Start(t))
	r.more(15)
	want := rightward(t, r.more(30))
	server.Paused.Store(true)
	feedtest.Eventually(t, "time passes", func() bool { return r.Status().Age > 5 })
	server.Paused.Store(false)
	after, first := r.more(30), r.frames()[0]
	last := after[len(after)-1]
	if got, ahead := rightward(t, after), last.Time-last.Wall.Sub(first.Wall).Seconds(); math.Abs(got-want) > 0.25*want || math.Abs(ahead) > 1 {
		t.Errorf("the speed went from %v to %v, and the time is %v s ahead", want, got, ahead)
	}
}

// fullLink has a camera without timestamps queue its pictures, which then come at half their rate.
func fullLink(t *testing.T, _ cameratest.Footage) {
	server := &cameratest.MJPEG{Input: cameratest.Drift(320, 240), Rate: 10}
	link := cameratest.StartLink(t, server.Start(t))
	link.BytesPerSecond.Store(3 * server.BytesPerSecond)
	r := start(t, "http://"+link.Host)
	r.more(10)
	want := rightward(t, r.more(20))
	link.BytesPerSecond.Store(server.BytesPerSecond / 2)
	r.reaches(camera.Behind, "the link is full")
	had := len(r.frames())
	feedtest.Eventually(t, "frames are held back", func() bool { return r.Status().Age > 2 })
	link.BytesPerSecond.Store(0)
	r.reaches(camera.Live, "")
	r.more(10)
	if got := rightward(t, r.frames()[had:]); math.Abs(got-want) > 0.25*want || r.Status().Dropped < 10 {
		t.Errorf("the speed went from %v to %v, with %+v", want, got, r.Status())
	}
}

// lostAmongBFrames has a relay drop a frame of each kind. From the key frame 60 they are sent as
// I, P, B, b, b, P, B, and so on, where each P is shown after the three that follow it.
func lostAmongBFrames(t *testing.T, _ cameratest.Footage) {
	const frames, nextKey = 150, 120
	whole := cliptest.Make(t, "whole.ts", "-stream_loop 2 -i % -frames:v 150 "+cliptest.H264+" -g 60 -bf 3 -x264-params b-adapt=0:scenecut=0",
		cliptest.Make(t, "drift.y4m", cameratest.Drift(160, 120)+" -pix_fmt yuv420p"))
	var running sync.WaitGroup
	for dropped, firstSpoiled := range map[int]int{frames: frames, 61: 61, 101: 101, 102: 101} {
		running.Go(func() {
			t.Run(fmt.Sprint(dropped), func(t *testing.T) {
				relayed := cliptest.Make(t, "relayed.ts", fmt.Sprintf(`-i %% -c copy -bsf:v noise=amount=0:drop=eq(n\,%d)`, dropped), whole)
				r := start(t, cameratest.StartTransport(t, cliptest.Read(t, relayed), frames))
				number := func(m *feed.Message) int { return int(math.Round(m.Time * cameratest.Rate)) }
				feedtest.Eventually(t, "a key frame mends it", func() bool {
					return slices.ContainsFunc(r.frames(), func(m *feed.Message) bool { return number(m) > nextKey && len(m.Samples) > 0 })
				})
				for _, m := range r.frames() {
					n, damaged := number(m), slices.Contains(m.Flags, feed.FlagDamage)
					if n >= firstSpoiled && n <= nextKey && !damaged || damaged && (n < firstSpoiled-3 || n > nextKey) {
						t.Errorf("frame %d has the flags %v", n, m.Flags)
					}
				}
			})
		})
	}
	running.Wait()
}
