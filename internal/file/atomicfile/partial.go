package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
)

// PartialMark is in the name of a file that holds part of a result.
const PartialMark = ".partial"

// PartialPath turns a.csv into a.partial.csv.
func PartialPath(path string) string {
	extension := filepath.Ext(path)
	return strings.TrimSuffix(path, extension) + PartialMark + extension
}

// PathForPart returns where an unfinished result goes: beside the file at path, which may
// be complete, or at path if there is no such file.
func PathForPart(path string) string {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return PartialPath(path)
	}
	return path
}

// CommitPart is Commit for an unfinished result: see PathForPart.
func (f *File) CommitPart(inputs ...string) error {
	defer f.Discard()
	if err := f.Redirect(PathForPart(f.path), inputs...); err != nil {
		return err
	}
	return f.Commit()
}
