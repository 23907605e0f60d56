package labels

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/recognition"
)

// route is a path from any system, in parts.
type route struct {
	parts    []string
	absolute bool
}

func routeOf(text string) (r route) {
	text = norm.NFC.String(strings.ReplaceAll(strings.Trim(text, `"`), `\`, "/"))
	r.absolute = strings.HasPrefix(text, "/") || len(text) > 1 && text[1] == ':'
	for part := range strings.SplitSeq(path.Clean(text), "/") {
		if part != "" && part != "." {
			r.parts = append(r.parts, part)
		}
	}
	return r
}

func (r route) String() string {
	if r.absolute {
		return "/" + strings.Join(r.parts, "/")
	}
	return strings.Join(r.parts, "/")
}

func (r route) name() string { return strings.ToLower(stem(r.parts[len(r.parts)-1])) }

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// above returns the folder that is left without the last so many parts.
func (r route) above(parts int) string {
	return route{r.parts[:len(r.parts)-parts], r.absolute}.String()
}

// from returns the file that a route means to a program that runs in the folder.
func (r route) from(folder string) string {
	if r.absolute {
		return r.String()
	}
	absolute, _ := filepath.Abs(filepath.Join(folder, r.String())) // without a working folder, it just finds no match
	return filepath.ToSlash(absolute)
}

// match is a clip that an entry may mean.
type match struct {
	clip recognition.Clip
	// shared is how many of the paths' last parts agree, or else sameFile.
	shared int
	// moved, unless one path is the end of the other, has the two folders that differ.
	moved [2]string
}

const sameFile = 1 << 20

func (t *Table) compare(e *entry, clip recognition.Clip) match {
	m, ours, theirs := match{clip: clip}, e.path, routeOf(clip.Path)
	if file := theirs.from("."); ours.from(t.folder) == file || ours.from(".") == file {
		m.shared = sameFile
		return m
	}
	a, b := slices.Clone(ours.parts), slices.Clone(theirs.parts)
	slices.Reverse(a)
	slices.Reverse(b)
	if strings.EqualFold(a[0], stem(b[0])) { // the extension was left off
		a[0] = b[0]
	}
	for m.shared < min(len(a), len(b)) && strings.EqualFold(a[m.shared], b[m.shared]) {
		m.shared++
	}
	if ends := func(parts []string) bool { return m.shared == len(parts) || parts[m.shared] == ".." }; !ends(a) && !ends(b) {
		m.moved = [2]string{ours.above(m.shared), theirs.above(m.shared)}
	}
	return m
}

// compareSource is for a clip without a path. Its name is its file's, after as many of its
// folders as it took to tell it from other clips.
func compareSource(e *entry, clip recognition.Clip) match {
	parts := e.path.parts
	for count := 1; count <= len(parts); count++ {
		name := strings.Join(parts[len(parts)-count:], "-")
		if slices.ContainsFunc([]string{name, stem(name), stem(name) + strings.Replace(path.Ext(name), ".", "-", 1)}, func(name string) bool {
			return strings.EqualFold(feed.SafeName(name), clip.Source)
		}) {
			return match{clip: clip, shared: count}
		}
	}
	return match{}
}

// Annotate returns the labels of the row that fits a clip best. Whether another clip fits
// that row better is known only at the end: see Settle.
func (t *Table) Annotate(first *feed.Message) []recognition.Annotation {
	clip := recognition.Clip{Source: first.Source, Path: first.Path}
	var best *entry
	var bestMatch match
	consider := func(e *entry, m match) {
		if m.shared > bestMatch.shared || m.shared > 0 && m.shared == bestMatch.shared && m.moved == [2]string{} && bestMatch.moved != m.moved {
			best, bestMatch = e, m
		}
	}
	if r := routeOf(clip.Path); len(r.parts) > 0 && !first.Live {
		for i := range r.parts {
			t.folders[r.above(i+1)] = true
		}
		for _, e := range slices.Concat(t.byName[r.name()], t.byName[strings.ToLower(stem(r.name()))]) {
			consider(e, t.compare(e, clip))
		}
	} else {
		for _, e := range t.entries {
			consider(e, compareSource(e, clip))
		}
	}
	if best == nil {
		return nil
	}
	if !slices.Contains(best.matches, bestMatch) {
		best.matches = append(best.matches, bestMatch)
	}
	return best.annotations
}

// Settle is called after the last Annotate. It returns the clips that were annotated by
// mistake, and the paths of the rows that no clip fits. A row that fits two is an error.
func (t *Table) Settle() (mistaken []recognition.Clip, missing []string, err error) {
	move := t.commonestMove()
	for _, e := range t.entries {
		var chosen *match
		slices.SortStableFunc(e.matches, func(a, b match) int { return b.shared - a.shared })
		for _, m := range e.matches {
			switch {
			case m.moved != [2]string{} && m.moved != move || chosen != nil && m.shared < chosen.shared:
				mistaken = append(mistaken, m.clip)
			case chosen == nil:
				chosen = &m
			case chosen.clip.Name() == m.clip.Name():
			case m.shared == sameFile: // it was ingested twice, under two spellings
				mistaken = append(mistaken, m.clip)
			default:
				return nil, nil, fmt.Errorf("%s may mean %s or %s: write more of its path", e.written, chosen.clip.Name(), m.clip.Name())
			}
		}
		if chosen == nil {
			missing = append(missing, e.written)
		}
	}
	return mistaken, missing, nil
}

// commonestMove finds where the clips went, if the table was written on another machine. A
// folder that clips of the input are in has not moved: a row for it means a missing clip.
func (t *Table) commonestMove() (best [2]string) {
	votes, withFolder, found := map[[2]string]int{}, map[[2]string]bool{}, 0
	for _, e := range t.entries {
		if slices.ContainsFunc(e.matches, func(m match) bool { return m.moved == [2]string{} }) {
			found++
			continue
		}
		for _, m := range e.matches {
			if m.moved == [2]string{} || t.holdsClips(m.moved[0]) {
				continue
			}
			withFolder[m.moved] = withFolder[m.moved] || m.shared > 1
			if votes[m.moved]++; votes[m.moved] > votes[best] {
				best = m.moved
			}
		}
	}
	// Numbered files have namesakes everywhere, so in a table whose other rows fit as they
	// stand, it takes more than the files' own names.
	if votes[best] < 2 || found > 0 && !withFolder[best] {
		return [2]string{}
	}
	return best
}

func (t *Table) holdsClips(folder string) bool {
	return t.folders[folder] || t.folders[routeOf(folder).from(t.folder)] || t.folders[routeOf(folder).from(".")]
}
