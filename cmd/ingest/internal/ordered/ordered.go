// Package ordered puts the messages of sources that run side by side back in the
// order of the sources, so that a file of results is the same on any number of cores.
package ordered

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/pipeline"
)

// chunk is how much of a waiting source stays in memory.
const chunk = 256 << 10

// Sink passes on the first unfinished source's messages at once, and holds the
// later sources' in a temporary file until their turn.
type Sink struct {
	next pipeline.Sink

	mu      sync.Mutex
	queue   []string // the sources not yet passed on whole
	waiting map[string]*backlog
	held    int // extents of the spill file that are still needed
	spill   *os.File
	spilled int64
	err     error
}

// backlog is a waiting source's messages, as JSON Lines.
type backlog struct {
	extents [][2]int64 // offset and length in the spill file
	tail    []byte
	ended   bool
}

// New returns a Sink for the named sources. Any other source passes straight on.
func New(next pipeline.Sink, sources []string) *Sink {
	s := &Sink{next: next, queue: sources, waiting: map[string]*backlog{}}
	for _, source := range sources[min(1, len(sources)):] {
		s.waiting[source] = &backlog{}
	}
	return s
}

// Write passes m on or holds it. After one failure, all writes fail.
func (s *Sink) Write(ctx context.Context, m *feed.Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil {
		s.err = s.write(ctx, m)
	}
	return s.err
}

func (s *Sink) write(ctx context.Context, m *feed.Message) error {
	if b := s.waiting[m.Source]; b != nil {
		return s.hold(b, m)
	}
	if err := s.next.Write(ctx, m); err != nil {
		return err
	}
	for ended := m.Type == feed.TypeEnd && len(s.queue) > 0 && m.Source == s.queue[0]; ended; {
		if s.queue = s.queue[1:]; len(s.queue) == 0 {
			break
		}
		b := s.waiting[s.queue[0]]
		if err := s.release(ctx, s.queue[0]); err != nil {
			return err
		}
		ended = b.ended
	}
	return nil
}

// Flush passes on whatever still waits, as happens when a source ahead never ran.
func (s *Sink) Flush(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var err error
	for _, source := range s.queue {
		if s.waiting[source] != nil && err == nil {
			err = s.release(ctx, source)
		}
	}
	if s.spill != nil {
		err = errors.Join(err, s.spill.Close())
	}
	return errors.Join(s.err, err)
}

func (s *Sink) hold(b *backlog, m *feed.Message) error {
	b.tail, b.ended = append(m.AppendJSON(b.tail), '\n'), m.Type == feed.TypeEnd
	if len(b.tail) < chunk && !b.ended {
		return nil
	}
	if s.spill == nil {
		spill, err := os.CreateTemp("", "kinesix-*.jsonl")
		if err != nil {
			return fmt.Errorf("holding results until their turn: %w", err)
		}
		s.spill = spill
		_ = os.Remove(spill.Name()) // it lasts while open, and no crash leaves it behind
	}
	if _, err := s.spill.WriteAt(b.tail, s.spilled); err != nil {
		return fmt.Errorf("holding results until their turn (TMPDIR says where): %w", err)
	}
	b.extents = append(b.extents, [2]int64{s.spilled, int64(len(b.tail))})
	s.spilled += int64(len(b.tail))
	s.held++
	b.tail = nil
	return nil
}

func (s *Sink) release(ctx context.Context, source string) error {
	b := s.waiting[source]
	delete(s.waiting, source)
	for _, extent := range b.extents {
		lines := make([]byte, extent[1])
		if _, err := s.spill.ReadAt(lines, extent[0]); err != nil {
			return err
		}
		if err := s.replay(ctx, lines); err != nil {
			return err
		}
	}
	if s.held -= len(b.extents); s.held == 0 {
		s.spilled = 0 // nothing in the file is needed any more
	}
	return s.replay(ctx, b.tail)
}

func (s *Sink) replay(ctx context.Context, lines []byte) error {
	for line := range bytes.Lines(lines) {
		m, err := feed.Decode(line)
		if err != nil {
			return err
		}
		if err := s.next.Write(ctx, m); err != nil {
			return err
		}
	}
	return nil
}
