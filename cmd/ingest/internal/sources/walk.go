package sources

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kinesix/kinesix/video"
)

// A file with one of these extensions is meant to be a video, so it is listed even
// if it is broken, and fails aloud.
var videoExtensions = strings.Fields(`.264 .265 .3g2 .3gp .asf .avi .dav .divx .dv .f4v .flv .gif .h264 .h265 .hevc .ivf
	.m2t .m2ts .m2v .m4v .mjpeg .mjpg .mkv .mov .mp4 .mpeg .mpg .mts .mxf .nut .ogv .qt .rm .rmvb .ts .vob .webm .wmv .y4m`)

var imageExtensions = strings.Fields(".bmp .jp2 .jpeg .jpg .pbm .pgm .png .pnm .ppm .tga .tif .tiff .webp")

// These often lie beside clips by the thousand, and are not worth opening.
var otherExtensions = strings.Fields(".csv .json .jsonl .npy .parquet .txt .xml")

func hasExtension(path string, extensions []string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func isVideo(path string) bool {
	if hasExtension(path, imageExtensions) || hasExtension(path, otherExtensions) {
		return false
	}
	return hasExtension(path, videoExtensions) || video.Recognise(path)
}

func videosUnder(folder string) (entries []Entry) {
	walk(folder, nil, func(path string, err error) {
		if err != nil {
			entries = append(entries, failure(path, err))
		} else if isVideo(path) {
			entries = append(entries, file(path))
		}
	})
	return entries
}

func videosMatching(pattern string) (entries []Entry) {
	for _, path := range glob(pattern) {
		if isFolder(path) {
			entries = append(entries, videosUnder(path)...)
		} else if isVideo(path) {
			entries = append(entries, file(path))
		}
	}
	return entries
}

// walk visits the files under folder in natural order, and each folder that cannot
// be read. It follows links, but not into one of the folders above, and passes over
// hidden names, such as the "._" twins that macOS leaves.
func walk(folder string, above []fs.FileInfo, visit func(path string, err error)) {
	self, err := os.Stat(folder)
	if err == nil && slices.ContainsFunc(above, func(other fs.FileInfo) bool { return os.SameFile(self, other) }) {
		return
	}
	children, err := os.ReadDir(folder)
	if err != nil {
		visit(folder, err)
	}
	sortNaturally(children, fs.DirEntry.Name)
	for _, child := range children {
		path := filepath.Join(folder, child.Name())
		isLink := child.Type()&fs.ModeSymlink != 0
		switch {
		case isHidden(path):
		case child.IsDir() || isLink && isFolder(path):
			walk(path, append(above, self), visit)
		case child.Type().IsRegular() || isLink:
			visit(path, nil)
		}
	}
}

func isHidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isGlob(arg string) bool { return strings.ContainsAny(arg, "*?[") }

// glob is filepath.Glob in natural order and without hidden names, where "**/"
// stands for any depth of folders.
func glob(pattern string) (paths []string) {
	top, rest, deep := strings.Cut(pattern, "**/")
	if !deep {
		paths, _ = filepath.Glob(pattern) // a malformed pattern matches nothing
		paths = slices.DeleteFunc(paths, isHidden)
		sortNaturally(paths, filepath.Clean)
		return paths
	}
	depth := strings.Count(rest, "/") + 1
	folders, _ := filepath.Glob(filepath.Clean(top))
	for _, folder := range slices.DeleteFunc(folders, func(path string) bool { return !isFolder(path) }) {
		walk(folder, nil, func(path string, _ error) {
			parts := strings.Split(path, "/")
			if matched, _ := filepath.Match(rest, filepath.Join(parts[max(0, len(parts)-depth):]...)); matched {
				paths = append(paths, path)
			}
		})
	}
	return paths
}

var digits = regexp.MustCompile(`[0-9]+`)

// sortNaturally orders runs of digits by value, so that 9.png comes before 10.png.
func sortNaturally[T any](items []T, name func(T) string) {
	const widest = 24
	keys := make(map[string]string, len(items))
	for _, item := range items {
		keys[name(item)] = digits.ReplaceAllStringFunc(name(item), func(number string) string {
			return strings.Repeat("0", max(0, widest-len(number))) + number
		})
	}
	slices.SortStableFunc(items, func(a, b T) int { return strings.Compare(keys[name(a)], keys[name(b)]) })
}
