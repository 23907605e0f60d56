package events

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kinesix/kinesix/feed"
)

// ErrNoMotion is wrapped by the error for a source whose frames say nothing of motion.
var ErrNoMotion = errors.New(`its frames have no "motion", as with Kinesix 0.1.0 or the paper model`)

// Detector finds the events in a feed. It is not safe for concurrent use.
type Detector struct {
	rules  rules
	tracks map[feed.Track]*track
}

// NewDetector checks the options.
func NewDetector(options Options) (*Detector, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	return &Detector{newRules(options), map[feed.Track]*track{}}, nil
}

// Add takes a source's next message, of which it keeps nothing, and returns the starts
// and ends that follow from it. An end message closes the source's open events. The only
// error wraps ErrNoMotion and comes with an end message; other sources are not affected.
func (d *Detector) Add(m *feed.Message) (found []Event, err error) {
	key := m.Track()
	t := d.tracks[key]
	switch {
	case m.Type == feed.TypeFrame:
		if t == nil {
			t = &track{source: m.Source, run: m.Run, rules: d.rules, areas: map[string]*area{}}
			d.tracks[key] = t
		}
		return t.add(m), nil
	case t == nil:
		return nil, nil
	}
	delete(d.tracks, key) // a start, too, ends whatever came before it
	return t.close(nil), t.check()
}

// Close ends every open event, for when frames stop without an end message. More frames
// may be added afterwards. The error is as from Add.
func (d *Detector) Close() (ended []Event, err error) {
	for _, t := range slices.SortedFunc(maps.Values(d.tracks), func(a, b *track) int {
		return cmp.Or(cmp.Compare(a.source, b.source), cmp.Compare(a.run, b.run))
	}) {
		ended, err = t.close(ended), errors.Join(err, t.check())
	}
	return ended, err
}

// track is one run of one source.
type track struct {
	source, run string
	rules       rules
	areas       map[string]*area
	ordered     []*area // the whole picture, and then the regions

	frame      int // the last one's number
	time       float64
	unmeasured bool // a frame had no motion, and no flag to say why
}

func (t *track) add(m *feed.Message) (found []Event) {
	// Frames may be absent, and nothing is known of their share of the time.
	now := instant{frame: m.Frame, time: m.Time, wall: m.Wall, step: max(m.Time-t.time, 0) / float64(max(m.Frame-t.frame, 1))}
	t.frame, t.time = m.Frame, m.Time
	if m.Motion == nil {
		t.unmeasured = t.unmeasured || len(m.Flags) == 0
		for _, a := range t.ordered {
			found = a.expire(found, now.time)
		}
		return found
	}
	now.moving, now.repeat = m.Motion.Moving, slices.Contains(m.Flags, feed.FlagRepeat)
	if m.Background != nil {
		now.background = *m.Background
	}
	found = t.area(0, "").add(found, &now, *m.Motion)
	for i, region := range m.Regions {
		found = t.area(i+1, region.Name).add(found, &now, region.Motion)
	}
	return found
}

// area looks first where the area usually is, since every frame lists the same regions.
func (t *track) area(index int, region string) *area {
	if index < len(t.ordered) && t.ordered[index].region == region {
		return t.ordered[index]
	}
	if t.areas[region] == nil {
		t.areas[region] = &area{source: t.source, run: t.run, region: region, rules: t.rules}
		t.ordered = append(t.ordered, t.areas[region])
	}
	return t.areas[region]
}

func (t *track) check() error {
	if t.unmeasured && len(t.areas) == 0 {
		return fmt.Errorf("%s: %w", t.source, ErrNoMotion)
	}
	return nil
}

func (t *track) close(ended []Event) []Event {
	for _, a := range t.ordered {
		ended = a.close(ended)
	}
	return ended
}
