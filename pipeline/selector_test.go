package pipeline_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/testkit/scene"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/pipeline"
)

// skipping is a source that counts the frames whose pixels were not asked for.
type skipping struct {
	*edited
	skipped int
}

func (s *skipping) Skip(ctx context.Context, into *picture.Frame) error {
	s.skipped++
	err := s.Read(ctx, into)
	clear(into.Pix)
	return err
}

const panWidth, panHeight, panFrames = 160, 120, 120

var panorama = sync.OnceValue(func() (rows [panHeight][]byte) {
	for row := range rows {
		for column := range panWidth + 2*panFrames {
			x, y := float64(column), float64(row)
			grey := byte(128 + 40*math.Sin(x/5+math.Sin(y/7)) + 40*math.Sin(y/4+math.Sin(x/9)) + 30*math.Sin((x+y)/17))
			rows[row] = append(rows[row], grey, grey, grey)
		}
	}
	return rows
})

// pan is four seconds of a brisk pan to the right, in which each picture is shown so many times.
func pan(shown int) *edited {
	return &edited{Source: scene.Demo(8, 8, panFrames).Source(), edit: func(i int, frame *picture.Frame) error {
		at, left := frame.Time, 2*(panFrames-i+i%shown)
		frame.Reset(panWidth, panHeight)
		frame.Time = at
		for y, row := range panorama() {
			copy(frame.Pix[3*panWidth*y:], row[3*left:][:3*panWidth])
		}
		return nil
	}}
}

func TestTheCapChangesTheRateAndNotTheNumbers(t *testing.T) {
	rightward := func(m *feed.Message) float64 {
		mean, ok := m.Mean()
		if !ok {
			t.Fatalf("the frame at %v has no samples: %v", m.Time, m.Flags)
		}
		return float64(mean.Features[2] - mean.Features[3])
	}
	for _, shown := range []int{1, 2} {
		_, whole := run(t.Context(), t, pipeline.Options{}, pan(shown))
		for _, maxFPS := range []float64{1, 7, 15, 30, 1000} {
			_, capped := run(t.Context(), t, pipeline.Options{MaxFPS: maxFPS}, pan(shown))
			if want := 4 * min(maxFPS, 30); len(capped) != int(want) {
				t.Errorf("%d frames at a cap of %v, not %v", len(capped), maxFPS, want)
			}
			for i, m := range capped[1:] {
				same := whole[int(math.Round(m.Time*30))]
				if got, want := rightward(m), rightward(same); m.Frame != i+1 || math.Abs(got-want) > 0.1*want+0.01 || !slices.Equal(m.Flags, same.Flags) {
					t.Errorf("shown %d times, at a cap of %v, frame %d moves right at %v %v, not %v %v", shown, maxFPS, m.Frame, got, m.Flags, want, same.Flags)
				}
			}
		}
	}
}

func TestSkippingSavesPixelsAndChangesNothing(t *testing.T) {
	source := &skipping{edited: pan(1)}
	_, skipped := run(t.Context(), t, pipeline.Options{MaxFPS: 3}, source)
	_, read := run(t.Context(), t, pipeline.Options{MaxFPS: 3}, pan(1))
	same := func(a, b *feed.Message) bool { return string(a.AppendJSON(nil)) == string(b.AppendJSON(nil)) }
	if !slices.EqualFunc(skipped, read, same) || source.skipped < 80 {
		t.Errorf("%d of 120 frames were skipped, or the messages differ", source.skipped)
	}
}

func TestWhatHappensToFramesLeftOutIsReported(t *testing.T) {
	for maxFPS, want := range map[float64]string{
		0: "0 [first] 0, 1 [] 10, 14 [gap] 10, 15 [] 10, 16 [damage] 0, 17 [] 10, 18 [] 10, 19 [] 10, 20 [] 10, 21 [] 10",
		6: "0 [first] 0, 2 [gap] 10, 3 [] 10, 4 [damage] 0",
	} {
		_, frames := run(t.Context(), t, pipeline.Options{MaxFPS: maxFPS}, demo(22, func(i int, frame *picture.Frame) error {
			if frame.Discard = i >= 2 && i <= 12; i == 16 {
				frame.Break = picture.Damaged
			}
			return nil
		}))
		var got []string
		for _, m := range frames {
			got = append(got, fmt.Sprint(m.Frame, m.Flags, len(m.Samples)))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), want)
		}
	}
}
