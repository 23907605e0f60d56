package results

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/app/table"
	"github.com/kinesix/kinesix/internal/file/npy"
	"github.com/kinesix/kinesix/internal/file/patherr"
)

// Handler receives what a file holds. It may keep messages, but not rows.
type Handler struct {
	// Want is the group to take from a table that names its columns but not its frames.
	Want Group
	// Only allows the samples of messages to lack the other groups, which is faster.
	Only bool
	// Means gives each row of a table of frames one sample, which holds its means.
	// Otherwise such frames have none.
	Means bool
	// Message gets the messages of ingest's output, in any format.
	Message func(*feed.Message) error
	// Rows gets a bare table's rows, several at a time.
	Rows func(width int, values []float32) error
}

// parquetMagic starts and ends a Parquet file.
const parquetMagic = "PAR1"

// batchValues are given to Rows at a time: few enough to stay in the cache.
const batchValues = 24 << 10

// List replaces each folder among paths by the result files directly in it, in order of name.
// It leaves out the parts that interrupted runs put beside complete results.
func List(paths []string) (files []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		before := len(files)
		for _, entry := range entries {
			name := entry.Name()
			if !entry.IsDir() && name[0] != '.' && !isPartial(name) && (FormatOf(name) != "" || IsNPY(name)) {
				files = append(files, filepath.Join(path, name))
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s holds no .jsonl, .csv, .parquet or .npy files", path)
		}
	}
	return files, nil
}

// Read reads a file, or standard input for "-". The content decides the format.
// Errors start with the path.
func Read(ctx context.Context, path string, h Handler) (err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return fmt.Errorf("%s: %w", path, patherr.Cause(err))
		}
		defer file.Close()
	}
	if err := read(source{ctx, file}, h); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// source is a file whose reads fail once the context is cancelled.
type source struct {
	ctx  context.Context
	file *os.File
}

func (s source) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.file.Read(p)
}

func (s source) ReadAt(p []byte, offset int64) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.file.ReadAt(p, offset)
}

func read(s source, h Handler) error {
	r := bufio.NewReader(s)
	start, err := r.Peek(r.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	info, err := s.file.Stat()
	if err != nil {
		return err
	}
	switch isArray, isFile := bytes.HasPrefix(start, []byte(npy.Magic)), info.Mode().IsRegular(); {
	case len(start) == 0:
		return errors.New("it is empty")
	case isArray && !isFile:
		return readArray(r, h)
	case isArray:
		return readArray(struct {
			io.Reader
			io.ReaderAt
		}{r, s}, h)
	case bytes.HasPrefix(start, []byte(parquetMagic)):
		return readParquet(s, info, h)
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return errors.New("it is a zip archive, such as .xlsx or .npz: save the table as .csv or .npy")
	}
	if text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), start); bytes.HasPrefix(bytes.TrimLeft(text, "[ \t\r\n"), []byte("{")) {
		return readLines(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), h)
	}
	rows, err := table.NewText(r, exportNames...)
	if err != nil {
		return err
	}
	return readTable(rows, "", h)
}

func readParquet(s source, info fs.FileInfo, h Handler) error {
	if !info.Mode().IsRegular() {
		return errors.New("a Parquet table must be read from a file, not a pipe")
	}
	rows, err := table.NewParquet(s, info.Size())
	if err != nil {
		return err
	}
	return readTable(rows, rows.Metadata(sourcesKey), h)
}

func readArray(r io.Reader, h Handler) error {
	array, err := npy.NewReader(r)
	if err != nil {
		return err
	}
	if len(array.Shape) != 2 || array.Shape[1] > filters.MaxInputs {
		return fmt.Errorf("the array has shape %v, but a table has a row per sample and at most %d columns", array.Shape, filters.MaxInputs)
	}
	values := make([]float32, batchValues)
	for {
		n, err := array.Read(values)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := h.Rows(array.Shape[1], values[:n]); err != nil {
			return err
		}
	}
}

func readLines(r io.Reader, h Handler) error {
	const maxLine = 16 << 20
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 256<<10), maxLine)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		m, err := feed.Decode(line)
		if err == nil && len(m.Samples) > 0 && hasNull(line) {
			err = errors.New("a sample holds null, which stands for NaN or infinity")
		}
		if err == nil {
			err = h.Message(m)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return lines.Err()
}

// hasNull looks for null in a list, which decoding turns into 0.
func hasNull(line []byte) bool {
	if !bytes.Contains(line, []byte("null")) {
		return false
	}
	compact := strings.ReplaceAll(string(line), " ", "")
	return strings.Contains(compact, "[null") || strings.Contains(compact, ",null")
}
