package sources

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kinesix/kinesix/feed"
)

// maxFolders is how many of the folders above a file may become part of its name.
const maxFolders = 3

// labels lists names for a path: bare, with its extension, then with more and more
// of its folders.
func labels(path, extension string) []string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	parts := strings.Split(strings.TrimSuffix(path, extension), "/")
	var plain, extended []string
	for n := 1; n <= min(len(parts), 1+maxFolders); n++ {
		label := strings.Join(parts[len(parts)-n:], "-")
		plain, extended = append(plain, label), append(extended, label+strings.Replace(extension, ".", "-", 1))
	}
	return append(plain, extended...)
}

// Earlier knows the names that earlier runs gave out.
type Earlier interface {
	// Names returns those that the input at path has.
	Names(path string) []string
	Taken(name string) bool
}

// Rename lets each clip keep a name that it has from an earlier run, and keeps the
// others off such names. A camera and standard input keep their own.
func Rename(entries []Entry, earlier Earlier) {
	kept := map[string]bool{}
	keep := func(name string) bool {
		free := !kept[strings.ToLower(name)]
		kept[strings.ToLower(name)] = true
		return free
	}
	for i := range entries {
		entry := &entries[i]
		names := earlier.Names(entry.Path)
		if entry.Camera != nil || entry.Path == Stdin {
			names = []string{entry.Name}
		}
		entry.Name = ""
		if at := slices.IndexFunc(names, keep); at >= 0 {
			entry.Name = feed.SafeName(names[at])
		}
	}
	name(entries, earlier.Taken)
}

// name gives each entry without one its first label that no other entry could have. That
// does not depend on the order of the entries, so the same inputs get the same names.
func name(entries []Entry, reserved func(string) bool) {
	given := map[string]bool{}
	for _, entry := range entries {
		given[strings.ToLower(entry.Name)] = true
	}
	take := func(name string) bool {
		free := !given[strings.ToLower(name)] && !reserved(name)
		given[strings.ToLower(name)] = true
		return free
	}
	for round := range 2 * (1 + maxFolders) {
		claims := map[string][]*Entry{}
		for i := range entries {
			if entry := &entries[i]; entry.Name == "" && round < len(entry.labels) {
				key := strings.ToLower(feed.SafeName(entry.labels[round]))
				claims[key] = append(claims[key], entry)
			}
		}
		for key, claimants := range claims {
			if len(claimants) == 1 && take(key) {
				claimants[0].Name = feed.SafeName(claimants[0].labels[round])
			}
		}
	}
	for i := range entries {
		if entries[i].Name == "" {
			entries[i].Name = hashedName(entries[i], take)
		}
	}
}

// hashedName is for entries that differ only in case or punctuation, or not at all.
func hashedName(entry Entry, take func(string) bool) string {
	const room = 40
	stem := []rune(feed.SafeName(entry.labels[0]))
	hash := sha256.Sum256([]byte(entry.labels[len(entry.labels)-1] + entry.Path))
	base := fmt.Sprintf("%s-%x", string(stem[:min(room, len(stem))]), hash[:3])
	name := base
	for n := 2; !take(name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	return name
}
