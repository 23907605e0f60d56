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
func (s *simulation) Waiting() time.Duration {
	return time.Duration((s.now - s.taken()) * float64(time.Second))
}
func (s *simulation) Lag() time.Duration { return s.Waiting() }
func (s *simulation) LinkIsFull() bool   { return false }
func (s *simulation) Close() error       { return nil }

func TestPacer(t *testing.T) {
	for name, c := range map[string]struct {
		decode, analyse float64
		kept            int
		err             error
	}{
		"fast machine":  {decode: 0.001, analyse: 0.001, kept: 1800, err: io.EOF},
		"slow analysis": {decode: 0.01, analyse: 0.1, kept: 420, err: io.EOF},
		"slow decoding": {decode: 0.05, kept: 19, err: errSlowMachine},
	} {
		camera, kept, inARow := &simulation{decode: c.decode}, 0, 0
		p := &pacer{reader: camera, report: func(pulse) {}}
		var frame picture.Frame
		err := p.Read(t.Context(), &frame)
		for ; err == nil; err = p.Read(t.Context(), &frame) {
			if late := camera.Waiting() > stale; late && !frame.Discard || !late && frame.Discard && inARow == 1 {
				t.Fatalf("%s: frame %d lags %v after %d in a row; discarded: %t", name, camera.frames, camera.Waiting(), inARow, frame.Discard)
			}
			if inARow++; frame.Discard {
				inARow = 0
			} else {
				kept, camera.now = kept+1, camera.now+c.analyse
			}
		}
		if !errors.Is(err, c.err) || math.Abs(float64(kept-c.kept)) > 5 {
			t.Errorf("%s: %d kept, then %v", name, kept, err)
		}
	}
}
