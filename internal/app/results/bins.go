package results

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/kinesix/kinesix/feed"
)

const (
	// longestHold is how long a repeated picture may still be the wait for the next of
	// a slower video. After that, nothing is moving.
	longestHold = time.Second
	// longestStep is the most time across absent frames that one frame's numbers stand for.
	longestStep = time.Second / 2
)

// bins averages one track's frames over equal stretches of time. A frame's numbers are
// measured since the picture before it, so they count in each bin for as long as that
// interval lies in it.
//
// A clip's bins are counted from its time 0, and a camera's from midnight UTC on
// 1 January 1970, so that those of all cameras line up.
type bins struct {
	row      *row
	writeRow func() error
	every    time.Duration

	started bool
	header  feed.Message
	origin  int64 // the bin that is numbered 0
	first   int64 // the bin of open[0]
	open    []bin

	frame   int           // the last one's number
	time    float64       // and its media time
	now     time.Duration // and its place among the bins
	held    time.Duration // how long the picture has been repeated
	pending time.Duration // the time up to now for which nothing has been counted
	still   *feed.Message // the last frame, if it is a repeat
}

type bin struct {
	numbers         []mean // as in row.numbers
	measured        time.Duration
	frames, repeats int
	flags           []feed.Flag
}

func duration(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds*1e6)) * time.Microsecond // so that 3 x 0.1 is 0.3
}

func (b *bins) add(m *feed.Message) error {
	now, step := duration(m.Time), duration(m.Time)-duration(b.time)
	if !m.Wall.IsZero() {
		now = time.Duration(m.Wall.UnixNano())
	}
	if !b.started {
		if b.first, b.now, step = int64(now/b.every), now, 0; !m.Wall.IsZero() {
			b.origin = b.first
		}
	} else if frames := m.Frame - b.frame; frames > 1 && step > longestStep {
		b.settle(b.still)
		step /= time.Duration(frames)
	}
	b.started = true
	b.header, b.frame, b.time, b.now = header(m), m.Frame, m.Time, max(now, b.now) // a clock may be put back
	if int64(b.now/b.every)-b.first > mostEmptyRows {
		return fmt.Errorf("the time of %s jumps by more than %d bins at frame %d", m.Source, mostEmptyRows, m.Frame)
	}

	repeat := hasFlag(m, feed.FlagRepeat)
	if b.held += step; !repeat {
		b.held = 0
	}
	b.pending += step
	if err := b.writeUntil(b.now - b.pending); err != nil {
		return err
	}
	b.count(m, repeat)
	if !repeat || b.held > longestHold {
		b.settle(m)
	}
	if b.still = nil; repeat {
		b.still = clone(m)
	}
	return b.writeUntil(b.now - b.pending)
}

// at returns the bin with the given index, which is not yet written.
func (b *bins) at(index int64) *bin {
	for int64(len(b.open)) <= index-b.first {
		b.open = append(b.open, bin{})
	}
	return &b.open[index-b.first]
}

func (b *bins) count(m *feed.Message, repeat bool) {
	here := b.at(int64(b.now / b.every))
	if here.frames++; repeat {
		here.repeats++
	}
	for _, flag := range m.Flags {
		if !slices.Contains(here.flags, flag) {
			here.flags = append(here.flags, flag)
		}
	}
}

// settle counts m's numbers for the pending time. The first new picture after a hold
// has the mean over the whole hold, but a bin of nothing but repeats keeps their zeros.
func (b *bins) settle(m *feed.Message) {
	for from := max(b.now-b.pending, time.Duration(b.first)*b.every); from < b.now; {
		index := from / b.every
		into, overlap := b.at(int64(index)), min(b.now, (index+1)*b.every)-from
		if b.still != nil && into.frames > 0 && into.repeats == into.frames {
			b.weigh(into, b.still, overlap)
		} else {
			b.weigh(into, m, overlap)
		}
		from += overlap
	}
	b.pending = 0
}

func (b *bins) weigh(into *bin, m *feed.Message, overlap time.Duration) {
	if m.Motion == nil && len(m.Samples) == 0 {
		return
	}
	b.row.setFrame(m)
	b.row.setMeans()
	into.numbers = append(into.numbers, make([]mean, len(b.row.numbers)-len(into.numbers))...)
	for i, cell := range b.row.numbers {
		into.numbers[i].add(*cell, overlap.Seconds())
	}
	into.measured += overlap
}

// writeUntil writes the bins that end by the given time.
func (b *bins) writeUntil(end time.Duration) error {
	for b.first < int64(end/b.every) {
		if err := b.writeFirst(""); err != nil {
			return err
		}
	}
	return nil
}

func (b *bins) writeFirst(status feed.Status) error {
	done, m := *b.at(b.first), b.header
	m.Frame, m.Frames, m.Flags, m.Status = int(b.first-b.origin), done.frames, done.flags, status
	if m.Time = (time.Duration(m.Frame) * b.every).Seconds(); m.Live {
		m.Wall = time.Unix(0, b.first*int64(b.every))
	}
	b.row.setFrame(&m)
	for i, number := range done.numbers {
		*b.row.numbers[i] = number.value()
	}
	b.row.measured = float32(min(1, float64(done.measured)/float64(b.every)))
	b.first, b.open = b.first+1, b.open[1:]
	return b.writeRow()
}

func (b *bins) end(status feed.Status) error {
	if !b.started {
		return nil
	}
	b.settle(b.still)
	if err := b.writeUntil(b.now); err != nil {
		return err
	}
	return b.writeFirst(status)
}
