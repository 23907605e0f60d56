package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/kinesix/kinesix/internal/file/patherr"
	"github.com/kinesix/kinesix/picture"
)

// OpenSequence gives picture files, in the given order, as the frames of a clip. A stack
// among them gives all of its pictures. A picture that cannot be read counts as a dropped
// frame, and the clip as damaged. One that the numbering skips is only dropped. With
// OnAssumedRate, the rate counts as an assumed one.
func OpenSequence(paths []string, framesPerSecond float64, options ...Option) (*Reader, error) {
	const slowest, fastest = 1e-6, 1e6
	if !(framesPerSecond >= slowest && framesPerSecond <= fastest) {
		return nil, fmt.Errorf("the frame rate must be from %g to %g", slowest, fastest)
	}
	if len(paths) == 0 {
		return nil, errors.New("the sequence has no pictures")
	}
	route := &sequence{paths: paths, missing: missingBefore(paths), rate: framesPerSecond}
	return &Reader{settings: newSettings(options), route: route, frames: len(paths), rate: framesPerSecond, closer: closeNothing}, nil
}

// sequence is the route for stacks and picture files, one after another.
type sequence struct {
	paths    []string // that are still to be opened
	missing  []int    // before each of them
	rate     float64
	renderer renderer

	stack stack
	file  *os.File // of the stack, if it is one of paths
	name  string

	tried, lost int // pictures
	gap         int // missing since the last one tried
	first       int // the one of time zero, counted from 1
	firstLoss   error
}

func (s *sequence) read(ctx context.Context, into *picture.Frame, pixels bool) error {
	for lost := 0; ; lost++ {
		target := into
		if into.Reset(0, 0); !pixels && s.first > 0 {
			target = nil
		}
		err := s.next(ctx, target)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, io.EOF):
			return s.ending()
		}
		if s.tried++; err == nil {
			s.place(into, lost)
			return nil
		}
		s.lose(err)
	}
}

func (s *sequence) lose(err error) {
	if s.lost++; s.name != "" {
		err = fmt.Errorf("%s: %w", s.name, err)
	}
	s.firstLoss = cmp.Or(s.firstLoss, err)
}

func (s *sequence) next(ctx context.Context, into *picture.Frame) error {
	for {
		if s.stack != nil {
			if err := s.stack.next(ctx, &s.renderer, into); !errors.Is(err, io.EOF) {
				return err
			}
		}
		if s.closeStack(); len(s.paths) == 0 {
			return io.EOF
		}
		path := s.paths[0]
		s.name, s.gap = filepath.Base(path), s.gap+s.missing[0]
		s.paths, s.missing = s.paths[1:], s.missing[1:]
		if err := s.open(path); err != nil {
			return err
		}
	}
}

func (s *sequence) open(path string) (err error) {
	if s.file, err = os.Open(path); err != nil {
		return patherr.Cause(err)
	}
	if s.stack, err = openStack(s.file); s.stack == nil && err == nil {
		s.stack = &pictureFile{file: s.file}
	}
	return err
}

func (s *sequence) place(frame *picture.Frame, lost int) {
	if s.tried += s.gap; s.first == 0 {
		s.first = s.tried
	}
	frame.Time, frame.Dropped = float64(s.tried-s.first)/s.rate, lost+s.gap
	s.gap = 0
	if lost > 0 {
		frame.Break = picture.Damaged
	}
}

func (s *sequence) ending() error {
	switch {
	case s.tried == 0:
		return errors.New("it has no frames")
	case s.firstLoss == nil:
		return io.EOF
	case s.first == 0:
		return s.firstLoss
	case s.name == "":
		return fmt.Errorf("%w: %w", picture.ErrDamaged, s.firstLoss)
	}
	return fmt.Errorf("%w: %d of %d pictures cannot be read, first %w", picture.ErrDamaged, s.lost, s.tried, s.firstLoss)
}

func (s *sequence) seek(ctx context.Context, unwanted func(frame int, time float64) bool) (times []float64, err error) {
	for ; ctx.Err() == nil; s.tried++ {
		ahead := s.tried + seekMargin
		for _, missing := range s.missing[:min(seekMargin, len(s.missing))] {
			ahead += missing
		}
		if !unwanted(ahead, float64(ahead)/s.rate) {
			break
		}
		if err := s.next(ctx, nil); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			s.lose(err)
		}
		for s.first = 1; s.gap > 0; s.gap, s.tried = s.gap-1, s.tried+1 {
			times = append(times, float64(s.tried)/s.rate)
		}
		times = append(times, float64(s.tried)/s.rate)
	}
	return times, ctx.Err()
}

func (s *sequence) assumedRate() float64 { return s.rate }

func (s *sequence) closeStack() {
	if s.stack != nil {
		s.stack.close()
	}
	if s.file != nil {
		s.file.Close()
	}
	s.stack, s.file = nil, nil
}

func (s *sequence) close() {
	s.closeStack()
	s.renderer.Close()
}

// pictureFile is a stack of one picture, in a format that FFmpeg reads.
type pictureFile struct {
	file *os.File
	done bool
}

func (p *pictureFile) next(ctx context.Context, r *renderer, into *picture.Frame) error {
	if p.done {
		return io.EOF
	}
	if p.done = true; into == nil {
		return nil
	}
	demuxer, err := openDemuxer(whole(p.file), plainName(p.file.Name()), true)
	if err != nil {
		return err
	}
	route, err := newLibavRoute(demuxer, 1)
	if err != nil {
		return err
	}
	defer route.close()
	switch err := route.fill(ctx, 2); {
	case err != nil:
		return err
	case route.health.tooLarge:
		return route.ending()
	case len(route.waiting) == 0 || route.waiting[0].tainted:
		return errors.New("the picture is corrupt")
	case len(route.waiting) > 1 && !route.isStill():
		return errors.New("it is a video, not a picture")
	}
	return r.render(route.waiting[0].Frame, into)
}

func (p *pictureFile) count() int { return 1 }

func (p *pictureFile) close() {}
