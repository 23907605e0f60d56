package pipeline

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/kinesix/kinesix/picture"
)

// read is the first stage. It returns why the source ended: io.EOF if all was well.
func (r *run) read(ctx context.Context, source Source, free <-chan *slot, shrunk chan<- *slot) error {
	// Containers round their times, often to milliseconds.
	const rounding = 0.0005
	start, end := r.options.Start.Seconds()-rounding, math.Inf(1)
	if r.options.Duration > 0 {
		end = start + r.options.Duration.Seconds()
	}
	number, index, last, kept, damaged := -1, -1, math.Inf(-1), false, false
	choice := selector{maxFPS: r.options.MaxFPS}
	passed := r.seek(ctx, source)

	var s *slot
	for {
		if s == nil {
			select {
			case s = <-free:
			case <-ctx.Done():
			}
		}
		// Frames that a seek has passed over are counted as if they had been read.
		hasPixels, wasPassed := choice.needsPixels(), len(passed) > 0
		err := ctx.Err()
		if err == nil && wasPassed {
			s.frame, passed = picture.Frame{Time: passed[0]}, passed[1:]
		} else if err == nil {
			err = r.next(ctx, source, s, hasPixels)
		}
		if err == nil && r.options.FPS > 0 {
			s.frame.Time = float64(index+1+s.frame.Dropped) / r.options.FPS
		}
		switch {
		case isEnd(err) && !kept && r.options.Start > 0:
			return fmt.Errorf("the last frame is at %.2f s, before the start asked for", max(last, 0))
		case err != nil:
			return err
		case !(s.frame.Time > last) || math.IsInf(s.frame.Time, 0):
			return fmt.Errorf("the frame after number %d has time %v, which does not follow %v", number, s.frame.Time, last)
		}
		last, index = s.frame.Time, index+1+s.frame.Dropped
		if damaged = damaged || last >= start && s.frame.Break == picture.Damaged; last >= end {
			if damaged {
				return fmt.Errorf("%w: frames are missing from the stretch asked for", picture.ErrDamaged)
			}
			return io.EOF
		}
		if kept = kept || last >= start; !choice.take(s, hasPixels) {
			continue
		}
		if s.wanted {
			number += 1 + s.frame.Dropped
		}
		if wasPassed {
			continue
		}
		s.number, s.index, s.wanted = number, index, s.wanted && last >= start
		if err := r.shrinker.Shrink(&s.grid, &s.frame); err != nil {
			return err
		}
		shrunk <- s
		s = nil
	}
}

// seek passes over what lies well before the start, and returns those frames' times.
func (r *run) seek(ctx context.Context, source Source) []float64 {
	// The model needs this many seconds to learn the source's noise.
	const warmUp = 1
	seeker, ok := source.(Seeker)
	if !ok || r.options.Start == 0 {
		return nil
	}
	return seeker.Seek(ctx, func(frame int, time float64) bool {
		if r.options.FPS > 0 {
			time = float64(frame) / r.options.FPS
		}
		return time < r.options.Start.Seconds()-warmUp
	})
}

// isEnd takes only io.EOF itself, as io.Reader's callers do. A failure that wraps it,
// such as a dropped connection, must not pass for a whole clip.
func isEnd(err error) bool {
	return err == io.EOF //nolint:errorlint // see above
}

// keepsPixels reports whether a later stage needs the frames as they were read.
func (r *run) keepsPixels() bool { return r.job.Watch != nil || r.texture != nil }

// next reads a frame into the slot.
func (r *run) next(ctx context.Context, source Source, s *slot, needsPixels bool) (err error) {
	frame := &r.slots[0].pixels
	if r.keepsPixels() {
		frame = &s.pixels
	}
	if skipper, ok := source.(Skipper); ok && !needsPixels {
		err = skipper.Skip(ctx, frame)
	} else {
		err = source.Read(ctx, frame)
	}
	s.frame = *frame
	return err
}
