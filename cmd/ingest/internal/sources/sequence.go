package sources

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kinesix/kinesix/internal/file/walk"
	"github.com/kinesix/kinesix/video"
)

// counter is the place of the number in a pattern such as img%04d.png.
var counter = regexp.MustCompile(`%[0-9]*d`)

// sequences makes a clip of each folder's pictures, for each argument. Arguments
// that are single pictures count together, since that is how a shell expands a glob.
// An argument that is a stack is a clip of its own.
func sequences(args []string) (entries []Entry) {
	var loose []string
	for _, arg := range args {
		if video.IsStack(arg) {
			entries = append(entries, expand(arg)...)
			continue
		} else if info, err := os.Stat(arg); err == nil && !info.IsDir() {
			loose = append(loose, arg)
			continue
		}
		pictures, err := picturesOf(arg)
		if err != nil {
			entries = append(entries, failure(arg, err))
		}
		entries = append(entries, byFolder(pictures, walk.IsFolder(arg))...)
	}
	walk.Sort(loose, filepath.Clean)
	return append(entries, byFolder(loose, false)...)
}

func picturesOf(arg string) (pictures []string, err error) {
	files, wanted := walk.Glob(arg), func(string) bool { return true }
	if folder, name := filepath.Split(arg); walk.IsFolder(arg) {
		files = walk.Folder(arg)
	} else if counter.MatchString(name) {
		numbered := regexp.MustCompile("^" + counter.ReplaceAllString(regexp.QuoteMeta(strings.ToValidUTF8(name, "\uFFFD")), "[0-9]+") + "$")
		folder = filepath.Clean(folder)
		files, wanted = walk.Folder(folder), func(path string) bool {
			return filepath.Dir(path) == folder && numbered.MatchString(filepath.Base(path))
		}
	}
	for path, unreadable := range files {
		if unreadable != nil {
			err = unreadable
		} else if walk.HasExtension(path, imageExtensions) && wanted(path) {
			pictures = append(pictures, path)
		}
	}
	if err == nil && len(pictures) == 0 {
		err = errors.New("no pictures found there")
	}
	return pictures, err
}

// byFolder gives part of a folder a Path of its own, so that it is not taken for the
// whole, or for another part.
func byFolder(pictures []string, whole bool) (entries []Entry) {
	index := map[string]int{}
	for _, path := range pictures {
		folder := filepath.Dir(path)
		i, known := index[folder]
		if !known {
			i, index[folder] = len(entries), len(entries)
			entries = append(entries, Entry{Path: folder, labels: labels(folder, ""), sequence: true})
		}
		entries[i].Files = append(entries[i].Files, path)
		if !whole {
			entries[i].Path = entries[i].Files[0] + ".." + filepath.Base(path)
		}
	}
	return entries
}
