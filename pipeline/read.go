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
	number, last, kept, damaged := -1, math.Inf(-1), false, false

	for {
		s, err := r.next(ctx, source, free)
		switch {
		case isEnd(err) && !kept && r.options.Start > 0:
			return fmt.Errorf("the last frame is at %.2f s, before the start asked for", max(last, 0))
		case err != nil:
			return err
		case !(s.frame.Time > last) || math.IsInf(s.frame.Time, 0):
			return fmt.Errorf("the frame after number %d has time %v, which does not follow %v", number, s.frame.Time, last)
		}
		number += 1 + s.frame.Dropped
		s.number, s.step, s.wanted = number, s.frame.Time-last, s.frame.Time >= start
		damaged = damaged || s.wanted && s.frame.Break == picture.Damaged
		if last = s.frame.Time; last >= end {
			if damaged {
				return fmt.Errorf("%w: frames are missing from the stretch asked for", picture.ErrDamaged)
			}
			return io.EOF
		}
		kept = kept || s.wanted
		shrunk <- s
	}
}

// isEnd takes only io.EOF itself, as io.Reader's callers do. A failure that wraps it,
// such as a dropped connection, must not pass for a whole clip.
func isEnd(err error) bool {
	return err == io.EOF //nolint:errorlint // see above
}

// next reads and shrinks a frame into the next free slot.
func (r *run) next(ctx context.Context, source Source, free <-chan *slot) (*slot, error) {
	var s *slot
	select {
	case s = <-free:
	case <-ctx.Done():
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	frame := &r.slots[0].pixels
	if r.job.Watch != nil || r.texture != nil {
		frame = &s.pixels
	}
	if err := source.Read(ctx, frame); err != nil {
		return nil, err
	}
	s.frame = *frame
	return s, r.shrinker.Shrink(&s.grid, frame)
}
