package sources

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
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

// name gives each entry its first label that no other entry could have. That does
// not depend on the order of the entries, so the same inputs get the same names.
func name(entries []Entry) {
	taken := map[string]bool{}
	for round := range 2 * (1 + maxFolders) {
		claims := map[string][]*Entry{}
		for i := range entries {
			if entry := &entries[i]; entry.Name == "" && round < len(entry.labels) {
				key := strings.ToLower(feed.SafeName(entry.labels[round]))
				claims[key] = append(claims[key], entry)
			}
		}
		for key, claimants := range claims {
			if len(claimants) == 1 && !taken[key] {
				claimants[0].Name, taken[key] = feed.SafeName(claimants[0].labels[round]), true
			}
		}
	}
	for i := range entries {
		if entries[i].Name == "" {
			entries[i].Name = hashedName(entries[i], taken)
		}
	}
}

// hashedName is for entries that differ only in case or punctuation, or not at all.
func hashedName(entry Entry, taken map[string]bool) string {
	const room = 40
	stem := []rune(feed.SafeName(entry.labels[0]))
	hash := sha256.Sum256([]byte(entry.labels[len(entry.labels)-1] + entry.Path))
	base := fmt.Sprintf("%s-%x", string(stem[:min(room, len(stem))]), hash[:3])
	name := base
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	taken[strings.ToLower(name)] = true
	return name
}
