package feed

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/kinesix/kinesix/internal/bus/streams"
)

const (
	// rememberedTracks is how many of the most recently active tracks have their
	// repeats dropped.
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
	after index
	at    streams.Cursor
	// hurried follows an unreadable message, which may have been the one before it.
	hurried bool
}

// inTurn reports whether there is nothing to wait for after the last delivered.
func (m stored) inTurn(last index) bool { return m.after <= last || m.hurried }

// sortedTrack is a track's last delivered message, and those that came early.
type sortedTrack struct {
	last index
	held []stored // in order
}

// sorter turns a stream, which may hold repeats and late resends, into each
// track's messages once and in order.
type sorter struct {
	// whole says that reading began at the beginning, so a track's missing head counts.
	whole   bool
	deliver func(*Message) error
	lost    func(error)

	tracks  *simplelru.LRU[Track, *sortedTrack]
	waiting map[Track]*sortedTrack // those that hold messages
}

func newSorter(whole bool, lost func(error)) *sorter {
	tracks, _ := simplelru.NewLRU[Track, *sortedTrack](rememberedTracks, nil) // Only a size below 1 fails.
	return &sorter{whole: whole, lost: lost, tracks: tracks, waiting: map[Track]*sortedTrack{}}
}

func (s *sorter) add(m stored) error {
	key := m.Track()
	track, _ := s.tracks.Get(key)
	switch track = cmp.Or(track, s.waiting[key]); {
	case track == nil:
		// A start is stored before its frames, so there is nothing to wait for.
		track = &sortedTrack{last: m.index() - 1}
		if s.whole && m.Type != TypeStart {
			track.last = atStart
		}
		return s.emit(key, track, m)
	case m.index() <= track.last:
		return nil
	case len(track.held) == 0 && m.inTurn(track.last):
		return s.emit(key, track, m)
	}
	i, repeat := slices.BinarySearchFunc(track.held, m.index(), func(h stored, i index) int { return cmp.Compare(h.index(), i) })
	if !repeat {
		track.held, s.waiting[key] = slices.Insert(track.held, i, m), track
	}
	return s.release(key, len(track.held) > maxHeld)
}

func (s *sorter) emit(key Track, track *sortedTrack, m stored) error {
	if m.Type == TypeFrame && track.last > atStart {
		m.Missed = int(m.index() - track.last - 1)
	} else { // A clip that starts late has missed nothing.
		m.Missed = int(max(0, m.after-track.last))
	}
	if err := s.deliver(m.Message); err != nil {
		return err
	}
	// Frames that a camera dropped were never published, and the beginning of its run rolls off in time.
	if joined := m.Live && !s.tracks.Contains(key); m.after > track.last && m.Missed > 0 && !joined {
		s.lost(fmt.Errorf("%s: %d frames were published and are not in the store", SafeName(m.Source), m.after-track.last))
	}
	track.last = m.index()
	s.tracks.Add(key, track)
	return nil
}

// release delivers the held messages that are next in turn or, with giveUp, all.
func (s *sorter) release(key Track, giveUp bool) error {
	for track := s.waiting[key]; len(track.held) > 0; track.held = track.held[1:] {
		if !giveUp && !track.held[0].inTurn(track.last) {
			return nil
		}
		if err := s.emit(key, track, track.held[0]); err != nil {
			return err
		}
	}
	delete(s.waiting, key)
	return nil
}

// expire stops waiting for what should have been stored by now, on the stream's clock.
func (s *sorter) expire(now time.Time) error {
	for key, track := range s.waiting {
		since, patience := track.held[0], clipPatience
		if newest := track.held[len(track.held)-1]; newest.Type == TypeEnd {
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

// resumeAfter moves a cursor back to before every message that is still held.
func (s *sorter) resumeAfter(read streams.Cursor) streams.Cursor {
	for _, track := range s.waiting {
		for _, m := range track.held {
			if m.at.Sequence <= read.Sequence {
				read = streams.Cursor{Sequence: m.at.Sequence - 1, Time: m.at.Time}
			}
		}
	}
	return read
}
