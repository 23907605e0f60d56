package results

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/table"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

const (
	// receiptVersion 1 was kept only for complete clips, and had no source, run or path_bytes.
	receiptVersion = 2
	receiptKey     = "kinesix.receipt"
)

// receipt says what a result in a folder was made from. A Parquet file holds its own,
// since polars cannot read a folder with any other file below it. For the other formats
// it is a hidden file.
type receipt struct {
	Version int    `json:"version"`
	Source  string `json:"source"`
	Path    string `json:"path"`
	// PathBytes stands in for a Path that is not UTF-8, which JSON would change.
	PathBytes []byte `json:"path_bytes,omitempty"`
	// Run is set if the input cannot be read again, as a camera or a pipe cannot.
	Run      string `json:"run,omitempty"`
	Partial  bool   `json:"partial,omitempty"`
	Settings string `json:"settings"` // empty unless the result is complete
	Input    stamp  `json:"input"`
	Output   stamp  `json:"output"`
}

type stamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified_ns"`
}

// stampOf is zero for anything but a file.
func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// localReceipt describes an input on this machine as it is now.
func localReceipt(path, settings string) receipt {
	r := receipt{Version: receiptVersion, Path: path, Settings: settings, Input: stampOf(path)}
	if absolute, err := filepath.Abs(path); err == nil {
		r.Path = absolute
	}
	return r
}

// newReceipt describes the input of a track, from its first message.
func newReceipt(first *feed.Message, settings string) receipt {
	r := receipt{Version: receiptVersion, Path: first.Path}
	once := first.Live || first.Path == "-"
	if settings != "" && !once {
		r = localReceipt(first.Path, settings)
		info, err := os.Stat(first.Path)
		once = err == nil && !info.Mode().IsRegular() && !info.IsDir()
	}
	if r.Source = first.Source; once {
		r.Run = first.Run
	}
	return r
}

// sameInput allows for a file that has been moved, or is reached by a link.
func (r receipt) sameInput(earlier receipt) bool {
	if r.Run != "" || earlier.Run != "" {
		return r.Run == earlier.Run
	}
	if r.Path == earlier.Path {
		return true
	}
	if earlier.Input == (stamp{}) { // its path is as somebody typed it
		return earlier.Path != "" && strings.HasSuffix(r.Path, string(filepath.Separator)+filepath.Clean(earlier.Path))
	}
	if r.Input != earlier.Input || baseName(r.Path) != baseName(earlier.Path) {
		return false
	}
	here, _ := os.Stat(r.Path)
	there, err := os.Stat(earlier.Path)
	return err != nil || os.SameFile(here, there)
}

// baseName is a path's last part as version 1 kept it: with bytes that are not UTF-8 replaced.
func baseName(path string) string { return string([]rune(filepath.Base(path))) }

func receiptPath(result string) string {
	return filepath.Join(filepath.Dir(result), ".kinesix", filepath.Base(result)+".json")
}

func (r receipt) encode() []byte {
	if !utf8.ValidString(r.Path) {
		r.PathBytes = []byte(r.Path)
	}
	text, _ := json.Marshal(r) // it holds nothing that JSON cannot
	return text
}

// saveBeside keeps the receipt of a result that cannot hold it.
func (r receipt) saveBeside(result string) error {
	r.Output = stampOf(result)
	if err := os.MkdirAll(filepath.Dir(receiptPath(result)), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(receiptPath(result), nil, func(w io.Writer) error {
		_, err := w.Write(append(r.encode(), '\n'))
		return err
	})
}

// readReceipt returns what is known about a result. Its Settings are empty if the result
// has changed since, and its Version is 0 if nothing says where it came from.
func readReceipt(result string) (r receipt) {
	text, inside := embeddedReceipt(result)
	if !inside {
		text, _ = os.ReadFile(receiptPath(result))
	}
	if json.Unmarshal(text, &r) != nil {
		return receiptFromStart(result)
	}
	if r.PathBytes != nil {
		r.Path = string(r.PathBytes)
	}
	if r.Source == "" {
		r.Source, _, _ = strings.Cut(filepath.Base(result), ".")
	}
	if r.Version > receiptVersion || !inside && r.Output != stampOf(result) {
		r.Settings = ""
	}
	return r
}

// holdsResult reports whether path is a file that something can be read from. A Parquet
// file that has lost its end is not.
func holdsResult(path string) bool {
	size := stampOf(path).Size
	if size == 0 || FormatOf(path) != "parquet" {
		return size > 0
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	end := make([]byte, len(parquetMagic))
	_, _ = file.ReadAt(end, size-int64(len(end))) // a failure leaves zeros
	return string(end) == parquetMagic
}

func embeddedReceipt(result string) (text []byte, found bool) {
	if FormatOf(result) != "parquet" {
		return nil, false
	}
	file, err := os.Open(result)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	rows, err := table.NewParquet(file, stampOf(result).Size)
	if err != nil {
		return nil, false
	}
	text = []byte(rows.Metadata(receiptKey))
	return text, len(text) > 0
}

// receiptFromStart serves for a result without a receipt, such as one that was copied.
func receiptFromStart(result string) (r receipt) {
	stop := errors.New("enough")
	_ = Read(context.Background(), result, Handler{ // a file that cannot be read stays unknown
		Rows: func(int, []float32) error { return stop },
		Message: func(m *feed.Message) error {
			r = newReceipt(m, "")
			return stop
		},
	})
	return r
}
