package results

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

// folder gives each track a file, and never lets it replace the result of another input.
type folder struct {
	dir     string
	options Options
	saved   func() *Saved

	mu     sync.Mutex
	open   map[feed.Track]*result
	used   map[string]bool // this run's files, in lower case as some file systems compare them
	inputs map[stamp][]string
	// like is a frame with samples. pandas takes a folder's columns from its first file,
	// so a table without samples gets the columns of the others, and waits to learn them.
	like    *feed.Message
	waiting []*result
}

type result struct {
	*output
	receipt receipt
	sampled bool
}

func newFolder(dir string, options Options) *folder {
	if options.Settings != "" {
		options.Settings += fmt.Sprintf(" %t %d", options.Rows.Series(), options.Rows.Every)
	}
	return &folder{
		dir: dir, options: options, open: map[feed.Track]*result{}, used: map[string]bool{},
		saved: sync.OnceValue(func() *Saved { return readSaved(dir, options) }),
	}
}

func (f *folder) write(m *feed.Message) error {
	r, err := f.result(m)
	if err != nil {
		return err
	}
	if err := r.write(m); err != nil || m.Type != feed.TypeEnd {
		return err
	}
	if r.receipt.Partial = isCutShort(m); m.Status != feed.Complete {
		r.receipt.Settings = ""
	}
	f.mu.Lock()
	delete(f.open, m.Track())
	f.waiting = append(f.waiting, r)
	var ready []*result
	if f.like != nil || f.options.Like != nil || f.options.Format == "jsonl" || len(f.waiting) > mostWaiting {
		ready, f.waiting = f.waiting, nil
	}
	f.mu.Unlock()
	return f.commitAll(ready)
}

// mostWaiting bounds the files that are held open.
const mostWaiting = 100

func (f *folder) result(m *feed.Message) (*result, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := f.open[m.Track()]
	if r == nil {
		path, options := f.path(m.Source, 1), f.options
		options.Inputs = f.suspects(path)
		out, err := newOutput(path, options)
		if err != nil {
			return nil, err
		}
		r = &result{output: out, receipt: newReceipt(m, options.Settings)}
		f.open[m.Track()] = r
	}
	if len(m.Samples) > 0 && !r.sampled {
		if r.sampled = true; f.like == nil {
			f.like = clone(m)
		}
	}
	return r, nil
}

// path names the nth file that a source could have. Any publisher may have chosen the
// source's name. Made safe it has no dots, which leaves them for the number.
func (f *folder) path(source string, n int) string {
	stem := feed.SafeName(source)
	if f.options.Format == "parquet" { // pandas passes over a name that starts with _
		stem = feed.SafeName(cmp.Or(strings.TrimLeft(stem, "_"), "source"))
	}
	if n > 1 {
		stem += fmt.Sprint(".", n)
	}
	return filepath.Join(f.dir, stem+"."+f.options.Format)
}

// partialPath keeps a part out of what pandas and DuckDB read as the folder's table.
func (f *folder) partialPath(path string) string {
	if f.options.Format == "parquet" {
		return filepath.Join(f.dir, "_"+filepath.Base(path)+atomicfile.PartialMark)
	}
	return atomicfile.PartialPath(path)
}

// claim returns the first of a source's files that is free, or is from the same input.
// It also says whether that file has more of the input than r.
func (f *folder) claim(r receipt) (path string, keep bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for n := 1; ; n++ {
		if path = f.path(r.Source, n); f.used[strings.ToLower(path)] {
			continue
		}
		if holdsResult(path) {
			earlier := readReceipt(path)
			if earlier.Version == 0 || !r.sameInput(earlier) {
				continue
			}
			keep = r.Partial && !earlier.Partial
		}
		f.used[strings.ToLower(path)] = true
		return path, keep
	}
}

func (f *folder) commitAll(all []*result) (err error) {
	for _, r := range all {
		err = errors.Join(err, f.commit(r))
	}
	return err
}

func (f *folder) commit(r *result) error {
	defer r.Discard()
	f.mu.Lock()
	like := f.like
	f.mu.Unlock()
	if table, ok := r.encoder.(*tableEncoder); ok && !r.sampled && like != nil {
		table.options.Like, table.shaped = like, false
	}
	if keep, err := r.finish(map[string]string{receiptKey: string(r.receipt.encode())}); !keep {
		return err
	}
	if !r.isFile() {
		return r.commit()
	}
	path, keep := f.claim(r.receipt)
	if keep {
		reportPartial(path, f.partialPath(path))
		return f.place(r, f.partialPath(path))
	}
	if err := f.place(r, path); err != nil {
		return err
	}
	return f.tidy(r.receipt, path)
}

func (f *folder) place(r *result, path string) error {
	f.mu.Lock()
	inputs := f.suspects(path)
	f.mu.Unlock()
	return r.commitAs(path, inputs)
}

// tidy saves the receipt of a new result, and removes what that result replaces.
func (f *folder) tidy(r receipt, path string) error {
	err := remove(f.partialPath(path))
	if f.options.Format != "parquet" {
		return errors.Join(err, r.saveBeside(path))
	}
	// Version 0.1.0 kept every receipt in a file, and let a name start with _.
	old := filepath.Join(f.dir, feed.SafeName(r.Source)+".parquet")
	if strings.HasPrefix(filepath.Base(old), "_") && !r.Partial && holdsResult(old) && r.sameInput(readReceipt(old)) {
		err = errors.Join(err, remove(old), remove(receiptPath(old)))
	}
	return errors.Join(err, remove(receiptPath(path)))
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// suspects narrows the inputs to those that could be the file at path. To compare each
// output of a large batch with every input would take longer than the batch.
func (f *folder) suspects(path string) []string {
	existing := stampOf(path)
	if existing == (stamp{}) {
		return nil
	}
	if f.inputs == nil {
		f.inputs = map[stamp][]string{}
		for _, input := range f.options.Inputs {
			known := stampOf(input)
			f.inputs[known] = append(f.inputs[known], input)
		}
	}
	return f.inputs[existing]
}

func (f *folder) close() error {
	for _, r := range f.open {
		r.receipt.Partial, r.receipt.Settings = r.receipt.Run == "", ""
		f.waiting = append(f.waiting, r)
	}
	return f.commitAll(f.waiting)
}

// Discard removes the files that are not yet in place.
func (f *folder) Discard() {
	for _, r := range slices.AppendSeq(f.waiting, maps.Values(f.open)) {
		r.Discard()
	}
}
