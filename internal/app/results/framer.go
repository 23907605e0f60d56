package results

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/kinesix/kinesix/feed"
)

// framer puts a start and an end around each source's frames.
type framer struct {
	handle               func(*feed.Message) error
	hasStatus, ofSamples bool // of the table
	tracks               map[feed.Track]*track
	order                []*track
}

type track struct {
	start, end  *feed.Message // as the file's metadata has them, if it does
	open, ended bool
	frames      int
	last        feed.Message // the header and the number of its last frame
	damaged     bool
}

func (f *framer) track(m *feed.Message) *track {
	key := m.Track()
	if f.tracks[key] == nil {
		f.tracks[key] = &track{last: header(m)}
		f.order = append(f.order, f.tracks[key])
	}
	return f.tracks[key]
}

// remember takes the starts and ends that a Parquet file holds, as a JSON list.
func (f *framer) remember(sources string) error {
	var stored []*feed.Message
	if err := json.Unmarshal([]byte(cmp.Or(sources, "[]")), &stored); err != nil {
		return fmt.Errorf("metadata %s: %w", sourcesKey, err)
	}
	for _, m := range slices.DeleteFunc(stored, func(m *feed.Message) bool { return m == nil }) {
		if t := f.track(m); m.Type == feed.TypeStart {
			t.start = m
		} else {
			t.end = m
		}
	}
	return nil
}

func (f *framer) pass(m *feed.Message) error {
	if m == nil || hasFlag(m, flagMissing) {
		return nil
	}
	t, status := f.track(m), m.Status
	if f.ofSamples && t.open {
		m.Missed = max(0, m.Frame-t.last.Frame-1)
	} else if f.ofSamples && m.Frame == 1 {
		m.Missed = 1 // the first frame never has samples
	}
	if err := f.begin(t); err != nil {
		return err
	}
	t.frames, t.last.Frame, t.damaged = t.frames+1, m.Frame, t.damaged || hasFlag(m, feed.FlagDamage)
	m.Status = ""
	if err := f.handle(m); err != nil || status == "" {
		return err
	}
	return f.close(t, status)
}

func (f *framer) begin(t *track) error {
	if t.open {
		return nil
	}
	t.open, t.frames = true, 0
	return f.handle(t.edge(feed.TypeStart, t.start))
}

func (f *framer) close(t *track, status feed.Status) error {
	end := t.edge(feed.TypeEnd, t.end)
	end.Frames, end.Status = t.frames, cmp.Or(end.Status, status)
	t.open, t.ended = false, true
	return f.handle(end)
}

// edge returns a copy of a stored start or end, or else makes one.
func (t *track) edge(kind feed.Type, stored *feed.Message) *feed.Message {
	if stored != nil {
		return new(*stored)
	}
	m := t.last
	m.Type, m.Frame, m.Width, m.Height = kind, 0, 0, 0
	return &m
}

// finish ends the tracks whose rows did not say how they ended, and those without rows.
func (f *framer) finish(last *feed.Message) error {
	if err := f.pass(last); err != nil {
		return err
	}
	for _, t := range f.order {
		if t.ended && !t.open {
			continue
		}
		status := feed.Interrupted // a camera's normal end; a clip's last row is gone
		switch {
		case f.hasStatus:
		case t.damaged: // all that a table of version 0.1.0 can show
			status = feed.Damaged
		default:
			status = feed.Complete
		}
		if err := f.begin(t); err != nil {
			return err
		}
		if err := f.close(t, status); err != nil {
			return err
		}
	}
	return nil
}
