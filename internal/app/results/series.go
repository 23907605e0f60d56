package results

import (
	"fmt"
	"time"

	"github.com/kinesix/kinesix/feed"
)

// series makes the rows of one track. It is given frames that it may not keep.
type series interface {
	add(m *feed.Message) error
	// end writes the remaining rows. The status is empty if the track did not end.
	end(status feed.Status) error
}

// lastFrame delays a clip's frames by one, so that its last row can say how the clip
// ended: CSV has no other place for that. A camera's rows never wait.
type lastFrame struct {
	write func(*feed.Message) error
	// sampled leaves out the frames without samples, which would have no row.
	sampled bool
	held    *feed.Message
}

func (l *lastFrame) add(m *feed.Message) error {
	if l.sampled && len(m.Samples) == 0 {
		return nil
	}
	if m.Live {
		return l.write(m)
	}
	err := l.end("")
	l.held = clone(m)
	return err
}

func (l *lastFrame) end(status feed.Status) error {
	if l.held == nil {
		return nil
	}
	l.held.Status = status
	return l.write(l.held)
}

// sampleWriter writes a row for each of a frame's samples.
func sampleWriter(r *row, writeRow func() error) func(*feed.Message) error {
	return func(m *feed.Message) error {
		r.setFrame(m)
		for _, s := range m.Samples {
			r.setSample(s)
			if err := writeRow(); err != nil {
				return err
			}
		}
		return nil
	}
}

// flagMissing marks the row of a frame that was dropped or not stored. No message has it.
const flagMissing feed.Flag = "missing"

// mostEmptyRows bounds what one wrong number or time can make a table grow by.
const mostEmptyRows = 10_000_000

// frameWriter writes a row for each of one track's frames, the missing ones among them.
func frameWriter(r *row, writeRow func() error) func(*feed.Message) error {
	var last feed.Message // at first, frame 0 at time 0
	started := false
	return func(m *feed.Message) error {
		first := last.Frame + 1
		switch {
		case !started && m.Frame == 1 && m.Missed == 1:
			first = 0
		case !started || m.Missed == 0 && !hasFlag(m, feed.FlagGap): // --max-fps passes over frames on purpose
			first = m.Frame
		case m.Frame-first > mostEmptyRows:
			return fmt.Errorf("%s jumps from frame %d to %d, and a table fills in at most %d", m.Source, last.Frame, m.Frame, mostEmptyRows)
		}
		for frame := first; frame < m.Frame; frame++ {
			share := float64(frame-last.Frame) / float64(m.Frame-last.Frame)
			missing := header(m)
			missing.Frame, missing.Time, missing.Flags = frame, last.Time+share*(m.Time-last.Time), []feed.Flag{flagMissing}
			if !last.Wall.IsZero() {
				missing.Wall = last.Wall.Add(time.Duration(share * float64(m.Wall.Sub(last.Wall))))
			}
			r.setFrame(&missing)
			if err := writeRow(); err != nil {
				return err
			}
		}
		last.Frame, last.Time, last.Wall, started = m.Frame, m.Time, m.Wall, true
		r.setFrame(m)
		r.setMeans()
		return writeRow()
	}
}
