package video

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/kinesix/kinesix/internal/file/patherr"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/libav"
)

// OpenSequence gives picture files, in the given order, as the frames of a clip. A
// picture that cannot be read counts as a dropped frame, and the clip as damaged.
func OpenSequence(paths []string, framesPerSecond float64) (*Reader, error) {
	const slowest, fastest = 1e-6, 1e6
	if !(framesPerSecond >= slowest && framesPerSecond <= fastest) {
		return nil, fmt.Errorf("the frame rate must be from %g to %g", slowest, fastest)
	}
	if len(paths) == 0 {
		return nil, errors.New("the sequence has no pictures")
	}
	return &Reader{route: &sequence{paths: paths, rate: framesPerSecond}, frames: len(paths), rate: framesPerSecond, closer: closeNothing}, nil
}

type sequence struct {
	paths     []string
	rate      float64
	converter libav.Converter

	next      int
	first     int // the picture of time zero
	given     int
	firstLoss error
}

func (s *sequence) read(ctx context.Context, into *picture.Frame) error {
	for lost := 0; s.next < len(s.paths); lost++ {
		path := s.paths[s.next]
		s.next++
		err := s.decode(ctx, path, into)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil:
			s.place(into, lost)
			return nil
		case s.firstLoss == nil:
			s.firstLoss = fmt.Errorf("%s: %w", filepath.Base(path), err)
		}
	}
	switch {
	case s.firstLoss == nil:
		return io.EOF
	case s.given == 0:
		return s.firstLoss
	}
	return fmt.Errorf("%w: %d of %d pictures cannot be read, first %w", picture.ErrDamaged, len(s.paths)-s.given, len(s.paths), s.firstLoss)
}

func (s *sequence) place(frame *picture.Frame, lost int) {
	if s.given++; s.given == 1 {
		s.first = s.next
	}
	frame.Time, frame.Dropped = float64(s.next-s.first)/s.rate, lost
	if lost > 0 {
		frame.Break = picture.Damaged
	}
}

func (s *sequence) decode(ctx context.Context, path string, into *picture.Frame) error {
	file, err := os.Open(path)
	if err != nil {
		return patherr.Cause(err)
	}
	defer file.Close()
	c, err := openDemuxer(whole(file), plainName(path), true)
	if err != nil {
		return err
	}
	d, err := newLibavRoute(c, 1)
	if err != nil {
		return err
	}
	defer d.close()
	if err := d.fill(ctx, 2); err != nil {
		return err
	}
	switch {
	case len(d.waiting) == 0 || d.waiting[0].tainted:
		return errors.New("the picture is corrupt")
	case len(d.waiting) > 1 && !d.isStill():
		return errors.New("it is a video, not a picture")
	}
	return render(&s.converter, d.waiting[0], into)
}

func (s *sequence) close() { s.converter.Close() }
