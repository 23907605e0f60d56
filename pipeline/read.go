package pipeline

import (
	"context"
	"errors"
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
		case errors.Is(err, io.EOF) && !kept && r.options.Start > 0:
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

// next reads and shrinks a frame into the next free slot.
func (r *run) next(ctx context.Context, source Source, free <-chan *slot) (*slot, error) {
	s, err := r.takeSlot(ctx, free)
	if err != nil {
		return nil, err
	}
	frame := &r.slots[0].pixels
	if r.keepsPixels() {
		frame = &s.pixels
	}
	if err := source.Read(ctx, frame); err != nil {
		return nil, err
	}
	s.frame = *frame
	return s, r.shrinker.Shrink(&s.grid, frame)
}

// takeSlot returns the slot that was freed last, as the processor's cache still has it.
func (r *run) takeSlot(ctx context.Context, free <-chan *slot) (*slot, error) {
	for len(r.spare) == 0 || len(free) > 0 {
		select {
		case s := <-free:
			r.spare = append(r.spare, s)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	s := r.spare[len(r.spare)-1]
	r.spare = r.spare[:len(r.spare)-1]
	return s, ctx.Err()
}

// keepsPixels reports whether the analysis stage needs more of a frame than its grid.
func (r *run) keepsPixels() bool { return r.job.Watch != nil || r.texture != nil }
