package camera

import (
	"errors"
	"io"
	"math"
	"testing"
	"time"

	"github.com/kinesix/kinesix/picture"
)

// simulation is a minute of a camera at 30 frames a second, on a machine that takes
// so many seconds to decode each frame.
type simulation struct {
	decode, now float64
	frames      int
}

func (s *simulation) Read(into *picture.Frame) error {
	if s.frames++; s.frames > 1800 {
		return io.EOF
	}
	s.now = max(s.now, s.taken()) + s.decode
	*into = picture.Frame{Time: s.taken(), Wall: time.UnixMicro(int64(1e6 * s.now))}
	return nil
}

func (s *simulation) taken() float64 { return float64(s.frames-1) / 30 }
func (s *simulation) Lag() time.Duration {
	return time.Duration((s.now - s.taken()) * float64(time.Second))
}
func (s *simulation) Close() error { return nil }

func TestPacer(t *testing.T) {
	for name, c := range map[string]struct {
		decode, analyse, maxRate float64
		passed                   int
		drops                    bool
		err                      error
	}{
		"fast machine":  {decode: 0.001, analyse: 0.001, passed: 1800, err: io.EOF},
		"cap":           {maxRate: 12, passed: 720, err: io.EOF},
		"cap above":     {maxRate: 30, passed: 1800, err: io.EOF},
		"slow analysis": {decode: 0.01, analyse: 0.1, passed: 420, drops: true, err: io.EOF},
		"slow decoding": {decode: 0.05, passed: 18, drops: true, err: errBehind},
	} {
		camera, reported, passed, dropped := &simulation{decode: c.decode}, 0, 0, 0
		p := &pacer{reader: camera, maxRate: c.maxRate, report: func(p pulse) { reported += p.Dropped }}
		var frame picture.Frame
		err := p.Read(t.Context(), &frame)
		for ; err == nil; err = p.Read(t.Context(), &frame) {
			passed, dropped = passed+1, dropped+frame.Dropped
			if camera.Lag() > stale || reported != dropped || c.maxRate == 0 && passed+dropped != camera.frames {
				t.Fatalf("%s: frame %d lags %v, after %d passed, %d dropped, %d reported", name, camera.frames, camera.Lag(), passed, dropped, reported)
			}
			camera.now += c.analyse
		}
		if !errors.Is(err, c.err) || math.Abs(float64(passed-c.passed)) > 5 || (dropped > 0) != c.drops {
			t.Errorf("%s: %d passed and %d dropped, then %v", name, passed, dropped, err)
		}
	}
}
