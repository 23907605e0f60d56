// Package walk lists the files below a folder in natural order, so 9.png before 10.png.
// It follows links, except into a folder above, and passes over hidden names such as
// the "._" twins that macOS leaves. A folder that cannot be read comes with its error.
package walk

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Files gives paths, each with nil or the reason why it cannot be listed.
type Files = iter.Seq2[string, error]

// Folder lists every file below a folder.
func Folder(folder string) Files { return matching(folder, "**") }

// Glob lists the files that match a pattern, and those below the folders that match it.
// "**/" stands for any depth of folders. A malformed pattern matches nothing.
func Glob(pattern string) Files {
	folder, rest := doublestar.SplitPattern(strings.NewReplacer("{", `\{`, "}", `\}`).Replace(filepath.Clean(pattern)))
	if !IsFolder(folder) {
		return func(func(string, error) bool) {}
	}
	return matching(folder, rest+"/**")
}

// matching takes a pattern that ends in "**". It opens no folder that cannot hold a match.
func matching(top, pattern string) Files {
	parts := strings.Split(pattern, "/")
	parts = parts[:slices.Index(parts, "**")+1]
	return func(yield func(string, error) bool) {
		var visit func(folder string, above []fs.FileInfo) bool
		visit = func(folder string, above []fs.FileInfo) bool {
			self, err := os.Stat(filepath.Join(top, folder))
			if err == nil && slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(self, other) }) {
				return true
			}
			children, err := os.ReadDir(filepath.Join(top, folder))
			more := err == nil || yield(filepath.Join(top, folder), err)
			wanted := strings.Join(parts[:min(len(above)+1, len(parts))], "/")
			Sort(children, fs.DirEntry.Name)
			for _, child := range children {
				name, isLink := filepath.Join(folder, child.Name()), child.Type()&fs.ModeSymlink != 0
				switch {
				case !more || child.Name()[0] == '.':
				case child.IsDir() || isLink && IsFolder(filepath.Join(top, name)):
					more = !doublestar.MatchUnvalidated(wanted, name) || visit(name, append(above, self))
				case (child.Type().IsRegular() || isLink) && doublestar.MatchUnvalidated(pattern, name):
					more = yield(filepath.Join(top, name), nil)
				}
			}
			return more
		}
		visit("", nil)
	}
}

// IsFolder reports whether a path is a folder, or a link to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// HasExtension reports whether a path ends, in any case, with one of a list such as ".png .jpg".
func HasExtension(path, extensions string) bool {
	return slices.Contains(strings.Fields(extensions), strings.ToLower(filepath.Ext(path)))
}

var digits = regexp.MustCompile(`[0-9]+`)

// Sort puts items in natural order of their names.
func Sort[T any](items []T, name func(T) string) {
	const widest = 24
	keys := make(map[string]string, len(items))
	for _, item := range items {
		keys[name(item)] = digits.ReplaceAllStringFunc(name(item), func(number string) string {
			return strings.Repeat("0", max(0, widest-len(number))) + number
		})
	}
	slices.SortStableFunc(items, func(a, b T) int { return strings.Compare(keys[name(a)], keys[name(b)]) })
}
