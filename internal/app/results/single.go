package results

import (
	"sync"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

// single is one file for all the sources.
type single struct {
	*output
	options Options

	counting                 sync.Mutex
	started, ended, finished int // clips
}

func (s *single) write(m *feed.Message) error {
	if !m.Live && m.Type != feed.TypeFrame {
		s.count(m)
	}
	return s.output.write(m)
}

func (s *single) count(m *feed.Message) {
	s.counting.Lock()
	defer s.counting.Unlock()
	if m.Type == feed.TypeStart {
		s.started++
		return
	}
	if s.ended++; !isCutShort(m) || m.Status == feed.Failed && m.Frames == 0 { // as a file that is no video does in any run
		s.finished++
	}
}

func (s *single) isPart() bool {
	select {
	case <-s.options.Interrupted:
		return s.ended < s.started
	default:
		return s.finished < s.options.Clips
	}
}

func (s *single) close() error {
	defer s.Discard()
	if keep, err := s.finish(map[string]string{}); !keep {
		return err
	}
	part := atomicfile.PathForPart(s.path)
	if !s.isFile() || !s.isPart() || part == s.path {
		return s.commit()
	}
	err := s.commitAs(part, s.options.Inputs)
	if err == nil {
		reportPartial(s.path, part)
	}
	return err
}
