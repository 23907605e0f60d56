package results

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/app/table"
)

// ErrFormat is wrapped when a target names no format, or two. It is a usage error.
var ErrFormat = cli.Usagef("cannot tell the output format")

var tableWriters = map[string]func(io.Writer, []table.Column) table.Writer{
	"csv":     table.NewCSVWriter,
	"parquet": table.NewParquetWriter,
	"jsonl":   table.NewJSONWriter,
}

// IsFolder reports whether Open takes target for a folder.
func IsFolder(target string) bool {
	if target == "" || target == "-" {
		return false
	}
	info, err := os.Stat(target)
	return os.IsPathSeparator(target[len(target)-1]) || err == nil && info.IsDir()
}

// FormatOf returns the format that a file's extension stands for, or "".
func FormatOf(path string) string {
	name := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if name == "ndjson" {
		return "jsonl"
	}
	if tableWriters[name] == nil {
		return ""
	}
	return name
}

// IsNPY reports whether path names a .npy file, which only a Matrix can write.
func IsNPY(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npy") }

// chooseFormat goes by a file's extension or by the format asked for. A folder, a pipe
// and standard output need neither, and then get the usual one.
func chooseFormat(target, asked, usual string) (string, error) {
	asked = strings.ToLower(asked)
	if asked != "" && tableWriters[asked] == nil {
		return "", fmt.Errorf("%w: %q is not jsonl, csv or parquet", ErrFormat, asked)
	}
	if target == "-" || IsFolder(target) {
		return cmp.Or(asked, usual), nil
	}
	named := FormatOf(target)
	if named != "" && asked != "" && named != asked {
		return "", fmt.Errorf("%w: %s is asked to hold %s", ErrFormat, target, asked)
	}
	if info, err := os.Stat(target); named == "" && asked == "" && (err != nil || info.Mode().IsRegular()) {
		return "", fmt.Errorf("%w: %s should end in .jsonl, .csv or .parquet", ErrFormat, target)
	}
	return cmp.Or(named, asked, usual), nil
}
