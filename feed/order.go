package feed

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	// rememberedTracks is how many of the most recently active tracks are sure to
	// have their repeats dropped.
	rememberedTracks = 5000
	// maxHeld is more messages than a publisher has in flight.
	maxHeld = 4 * batchMessages

	// How long a missing frame is waited for. A camera resends within seconds. A
	// clip may have to wait for another worker, unless its end has been stored.
	livePatience  = 10 * time.Second
	clipPatience  = 24 * time.Hour
	endedPatience = 2 * time.Second
)

// stored is a message as it came from a stream.
type stored struct {
	*Message
	after position
	at    mark
}

// mark is a place in a stream.
type mark struct {
	Sequence uint64    `json:"sequence"`
	Time     time.Time `json:"time"`
}

// progress is how far a track has been delivered.
type progress struct {
	last position
	used uint64 // by the sorter's clock
}

// sorter turns a stream, which may hold repeats and late resends, into each
// track's messages once and in order.
type sorter struct {
	// whole says that reading began at the beginning, so a track's missing head counts.
	whole   bool
	deliver func(*Message) error

	tracks map[Track]*progress
	held   map[Track][]stored // early messages, by position
	clock  uint64
}

func newSorter(whole bool) *sorter {
	return &sorter{whole: whole, tracks: map[Track]*progress{}, held: map[Track][]stored{}}
}

func (s *sorter) add(m stored) error {
	key := m.Track()
	track := s.tracks[key]
	if track == nil {
		// A start is stored before its frames, so there is nothing to wait for.
		track = &progress{last: m.position() - 1}
		if s.whole && m.Type != TypeStart {
			track.last = atStart
		}
		s.remember(key, track)
		if err := s.emit(track, m); err != nil {
			delete(s.tracks, key)
			return err
		}
		return nil
	}
	s.clock++
	track.used = s.clock
	held := s.held[key]
	switch {
	case m.position() <= track.last:
		return nil
	case len(held) == 0 && m.after <= track.last:
		return s.emit(track, m)
	}
	i, repeat := slices.BinarySearchFunc(held, m.position(), func(h stored, p position) int { return cmp.Compare(h.position(), p) })
	if !repeat {
		s.held[key] = slices.Insert(held, i, m)
	}
	return s.release(key, len(held) >= maxHeld)
}

func (s *sorter) emit(track *progress, m stored) error {
	if m.Type == TypeFrame && track.last > atStart {
		m.Missed = int(m.position() - track.last - 1)
	} else { // A clip that starts late has missed nothing.
		m.Missed = int(max(0, m.after-track.last))
	}
	if err := s.deliver(m.Message); err != nil {
		return err
	}
	track.last = m.position()
	return nil
}

// release delivers the held messages that are next in turn or, with giveUp, all.
func (s *sorter) release(key Track, giveUp bool) error {
	track := s.tracks[key]
	for held := s.held[key]; len(held) > 0; held = held[1:] {
		if held[0].position() <= track.last {
			continue
		}
		s.held[key] = held
		if !giveUp && held[0].after > track.last {
			return nil
		}
		if err := s.emit(track, held[0]); err != nil {
			return err
		}
	}
	delete(s.held, key)
	return nil
}

// expire stops waiting for what should have been stored by now, on the stream's clock.
func (s *sorter) expire(now time.Time) error {
	for key, held := range s.held {
		since, patience := held[0], clipPatience
		if newest := held[len(held)-1]; newest.Type == TypeEnd {
			since, patience = newest, endedPatience
		} else if newest.Live {
			patience = livePatience
		}
		if now.Sub(since.at.Time) > patience {
			if err := s.release(key, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// resumeAfter moves a mark back to before every message that is still held.
func (s *sorter) resumeAfter(read mark) mark {
	for _, held := range s.held {
		for _, m := range held {
			if m.at.Sequence <= read.Sequence {
				read = mark{m.at.Sequence - 1, m.at.Time}
			}
		}
	}
	return read
}

func (s *sorter) remember(key Track, track *progress) {
	if len(s.tracks) >= 2*rememberedTracks {
		for _, old := range s.byAge()[:rememberedTracks] {
			if s.held[old] == nil {
				delete(s.tracks, old)
			}
		}
	}
	s.clock++
	track.used = s.clock
	s.tracks[key] = track
}

// byAge lists the tracks, the one idle for longest first.
func (s *sorter) byAge() []Track {
	return slices.SortedFunc(maps.Keys(s.tracks), func(a, b Track) int { return cmp.Compare(s.tracks[a].used, s.tracks[b].used) })
}
