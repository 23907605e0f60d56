package results

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Saved is what a folder of results holds, by the receipts. It lets an input keep the
// name that it has there, and stops another from taking that name.
type Saved struct {
	options Options
	names   map[string]bool          // of the sources and the files, in lower case
	byBase  map[string][]savedResult // by the baseName of the input
}

type savedResult struct {
	receipt
	format string
}

func readSaved(dir string, options Options) *Saved {
	s := &Saved{options: options, names: map[string]bool{}, byBase: map[string][]savedResult{}}
	entries, _ := os.ReadDir(dir) // writing will report what is wrong with the folder
	for _, entry := range entries {
		name := entry.Name()
		if FormatOf(name) == "" || isPartial(name) || !holdsResult(filepath.Join(dir, name)) {
			continue
		}
		r := readReceipt(filepath.Join(dir, name))
		stem, _, _ := strings.Cut(name, ".")
		s.names[strings.ToLower(stem)], s.names[strings.ToLower(r.Source)] = true, true
		s.byBase[baseName(r.Path)] = append(s.byBase[baseName(r.Path)], savedResult{r, FormatOf(name)})
	}
	return s
}

func (s *Saved) of(input receipt) []savedResult {
	return slices.DeleteFunc(slices.Clone(s.byBase[baseName(input.Path)]), func(r savedResult) bool { return !input.sameInput(r.receipt) })
}

// Names returns the source names under which the input at path is saved.
func (s *Saved) Names(path string) (names []string) {
	for _, r := range s.of(localReceipt(path, "")) {
		names = append(names, r.Source)
	}
	return names
}

// Taken reports whether a result has the name, in any case.
func (s *Saved) Taken(name string) bool { return s.names[strings.ToLower(name)] }

// Finished reports whether there is an untouched, complete result for source, made from
// this very file (by its size and modification time) with the same Settings and format.
// In any doubt it reports false.
func (s *Saved) Finished(source, path string) bool {
	input := localReceipt(path, s.options.Settings)
	return input.Settings != "" && input.Input != stamp{} && slices.ContainsFunc(s.of(input), func(r savedResult) bool {
		return r.Source == source && r.Settings == input.Settings && r.Input == input.Input && r.format == s.options.Format
	})
}
