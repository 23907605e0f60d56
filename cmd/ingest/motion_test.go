package main

import (
	"math"
	"testing"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
)

func TestAPoorEncodersPulsingIsNotMotion(t *testing.T) {
	t.Parallel()
	d := desk{t, t.TempDir()}
	const (
		room  = "-f lavfi -i mandelbrot=s=320x240:r=30,trim=end_frame=1,loop=89:1,setpts=N/30/TB -f lavfi -i testsrc2=s=60x60:r=30,trim=end_frame=1 "
		grain = ",noise=alls=8:allf=t -c:v libx264 -threads 1 -pix_fmt yuv420p -g 15 -crf 36"
	)
	for _, m := range d.frames(cliptest.Make(t, "still.mp4", room+"-filter_complex overlay=20:90"+grain))[16:] {
		if m.Motion == nil || *m.Motion != (feed.Motion{}) || *m.Background != (feed.Background{}) {
			t.Errorf("still, frame %d: flags %v, %+v, %+v", m.Frame, m.Flags, m.Motion, m.Background)
		}
	}
	// The square is 4.7% of the picture, and goes right at 60 pixels a second.
	for _, m := range d.frames(cliptest.Make(t, "mover.mp4", room+"-filter_complex overlay=20+2*n:90"+grain))[16:] {
		mean, _ := m.Mean()
		if m.Motion == nil || math.Abs(float64(mean.VX)-60) > 20 || m.Motion.Moving < 0.02 || m.Motion.Moving > 0.1 || m.Background.VX != 0 {
			t.Errorf("mover, frame %d: flags %v, vx %.0f, %+v, %+v", m.Frame, m.Flags, mean.VX, m.Motion, m.Background)
		}
	}
}

func TestOnlyMeasuredFramesSayHowMuchMoved(t *testing.T) {
	t.Parallel()
	d := desk{t, t.TempDir()}
	clip := cliptest.Make(t, "a.mp4", "-f lavfi -i testsrc2=s=160x120:d=0.2 "+cliptest.H264)
	for _, preset := range []string{"default", "paper"} {
		for _, m := range d.frames(clip + " --config " + preset) {
			if want := preset == "default" && m.Frame > 0; (m.Motion != nil) != want || (m.Background != nil) != want {
				t.Errorf("%s, frame %d: %+v, %+v", preset, m.Frame, m.Motion, m.Background)
			}
		}
	}
}
