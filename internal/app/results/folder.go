package results

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kinesix/kinesix/feed"
)

type result struct {
	*output
	path    string
	receipt *receipt // nil if the input is not a file
}

// folder gives each track a file.
type folder struct {
	dir     string
	options Options

	mu     sync.Mutex
	open   map[feed.Track]*result
	uses   map[string]int // of each file name, in lower case as some file systems compare them
	inputs map[stamp][]string
}

func (f *folder) write(m *feed.Message) error {
	key := m.Track()
	r, err := f.result(key, m)
	if err != nil {
		return err
	}
	if err := r.write(m); err != nil || m.Type != feed.TypeEnd {
		return err
	}
	f.mu.Lock()
	delete(f.open, key)
	f.mu.Unlock()
	if err := r.close(); err != nil || m.Status != feed.Complete || r.receipt == nil {
		return err
	}
	return r.receipt.save(r.path)
}

func (f *folder) result(key feed.Track, m *feed.Message) (*result, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if r := f.open[key]; r != nil {
		return r, nil
	}
	// Any publisher may have chosen the name. Made safe it has no dots, which leaves
	// them to number several runs of one source in a replay from NATS.
	stem := feed.SafeName(m.Source)
	folded := strings.ToLower(stem)
	if f.uses[folded]++; f.uses[folded] > 1 {
		stem = fmt.Sprintf("%s.%d", stem, f.uses[folded])
	}
	r := &result{path: f.path(stem)}
	var err error
	if r.output, err = newOutput(r.path, Options{Format: f.options.Format, Inputs: f.suspects(r.path)}); err != nil {
		return nil, err
	}
	if m.Type == feed.TypeStart && !m.Live {
		r.receipt = newReceipt(m.Path, f.options.Settings)
	}
	f.open[key] = r
	return r, nil
}

// suspects narrows the inputs to those that could be the file at path. To compare each
// output of a large batch with every input would take longer than the batch.
func (f *folder) suspects(path string) []string {
	existing, exists := stampOf(path)
	if !exists {
		return nil
	}
	if f.inputs == nil {
		f.inputs = map[stamp][]string{}
		for _, input := range f.options.Inputs {
			known, _ := stampOf(input)
			f.inputs[known] = append(f.inputs[known], input)
		}
	}
	return f.inputs[existing]
}

func (f *folder) path(stem string) string { return filepath.Join(f.dir, stem+"."+f.options.Format) }

func (f *folder) close() (err error) {
	for _, r := range f.open {
		err = errors.Join(err, r.close())
	}
	return err
}
