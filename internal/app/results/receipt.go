package results

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

const receiptVersion = 1

// receipt says what a complete result was made from. It is a file of its own
// because CSV has no place for it, and hidden so that pandas can open the folder.
type receipt struct {
	Version  int    `json:"version"`
	Path     string `json:"path"`
	Settings string `json:"settings"`
	Input    stamp  `json:"input"`
	Output   stamp  `json:"output"`
}

type stamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified_ns"`
}

func stampOf(path string) (stamp, bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return stamp{}, false
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}, true
}

// newReceipt describes an input as it is now. It returns nil if a later run could
// not recognise the input or the settings.
func newReceipt(input, settings string) *receipt {
	path, err := filepath.Abs(input)
	current, isFile := stampOf(input)
	if err != nil || !isFile || input == "-" || settings == "" {
		return nil
	}
	return &receipt{Version: receiptVersion, Path: path, Settings: settings, Input: current}
}

func receiptPath(output string) string {
	return filepath.Join(filepath.Dir(output), ".kinesix", filepath.Base(output)+".json")
}

func (r *receipt) save(output string) error {
	r.Output, _ = stampOf(output)
	if err := os.MkdirAll(filepath.Dir(receiptPath(output)), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(receiptPath(output), nil, func(w io.Writer) error { return json.NewEncoder(w).Encode(r) })
}

// Finished reports whether the sink's folder holds an untouched, complete result
// for source, made from this very file (path, size and modification time) with
// the same Settings and format. In any doubt it reports false.
func (s *Sink) Finished(source, path string) bool {
	if s.folder == nil {
		return false
	}
	want := newReceipt(path, s.folder.options.Settings)
	output := s.folder.path(feed.SafeName(source))
	text, err := os.ReadFile(receiptPath(output))
	var got receipt
	if want == nil || err != nil || json.Unmarshal(text, &got) != nil {
		return false
	}
	var exists bool
	want.Output, exists = stampOf(output)
	return exists && got == *want
}
