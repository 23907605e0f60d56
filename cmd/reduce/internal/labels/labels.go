// Package labels reads the table of labels that reduce train is given, and finds the clips
// that its rows mean.
package labels

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/kinesix/kinesix/internal/app/table"
	"github.com/kinesix/kinesix/internal/file/patherr"
	"github.com/kinesix/kinesix/recognition"
)

// Table holds the rows of a labels file, by clip.
type Table struct {
	// Notices are for the user: they name the rows that say nothing.
	Notices []string

	folder  string
	entries []*entry
	byPath  map[string]*entry
	// byName finds entries by their file's name, in lower case and without its extension.
	byName map[string][]*entry
	// spellings has the first spelling of each label and group, by its column and plainest form.
	spellings map[[2]string]string
	// folders has every folder that a clip was offered from, with those above it.
	folders map[string]bool
}

// entry is one clip of the table.
type entry struct {
	written     string
	path        route
	annotations []recognition.Annotation
	matches     []match
}

// Read reads a labels file. Its errors start with the path.
func Read(path string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, patherr.Cause(err))
	}
	defer file.Close()
	t := &Table{
		folder: filepath.Dir(path), byPath: map[string]*entry{}, byName: map[string][]*entry{},
		spellings: map[[2]string]string{}, folders: map[string]bool{},
	}
	if err := t.read(file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func (t *Table) read(file io.Reader) error {
	rows, err := table.NewText(file, "path", "label")
	if err != nil || !table.Has(rows.Columns(), "path", "label") {
		return errors.New("it is not a CSV table whose header has the columns path and label")
	}
	var path, start, end string
	var a recognition.Annotation
	cells := table.NewScanner(rows, []table.Column{
		{Name: "path", Value: &path}, {Name: "label", Value: &a.Label}, {Name: "group", Value: &a.Group}, {Name: "start", Value: &start}, {Name: "end", Value: &end},
	})
	err = table.Each(rows, func() (err error) {
		if err := cells.Scan(); err != nil {
			return err
		}
		if a.Start, err = seconds(rows, "start"); err != nil {
			return err
		}
		if a.End, err = seconds(rows, "end"); err != nil {
			return err
		}
		if a.Start < 0 || a.End <= a.Start && !isEmpty(rows, "end") {
			return fmt.Errorf("%s has a stretch from %q to %q, which does not run forward from 0 or later", path, start, end)
		}
		if a.End > 0 && isEmpty(rows, "start") {
			t.Notices = append(t.Notices, path+" has an end but no start, so its stretch starts at 0")
		}
		if isEmpty(rows, "group") {
			a.Group = ""
		}
		return t.add(path, a)
	})
	if err == nil && len(t.entries) == 0 {
		return errors.New("it has no labels")
	}
	return err
}

func isEmpty(rows table.Reader, name string) bool {
	column := table.Find(rows.Columns(), name)
	return column < 0 || rows.Empty(column)
}

// seconds reads a number, or a player's 1:02.5 or 1:02:03. An empty cell is 0.
func seconds(rows table.Reader, name string) (total float64, err error) {
	if isEmpty(rows, name) {
		return 0, nil
	}
	column := table.Find(rows.Columns(), name)
	text := rows.Text(column)
	if !strings.Contains(text, ":") {
		return rows.Number(column)
	}
	for i, part := range strings.Split(strings.Replace(text, ",", ".", 1), ":") {
		value, err := strconv.ParseFloat(part, 64)
		if err != nil || i > 2 || strings.Trim(part, "0123456789.") != "" {
			return rows.Number(column) // for its error, which names the cell
		}
		total = 60*total + value
	}
	return total, nil
}

func (t *Table) add(written string, a recognition.Annotation) error {
	path := routeOf(written)
	switch {
	case len(path.parts) == 0:
		t.Notices = append(t.Notices, fmt.Sprintf("a row with the label %q has no path, and is left out", a.Label))
		return nil
	case a.Label == "":
		t.Notices = append(t.Notices, written+" has no label, and is left out")
		return nil
	}
	a.Label, a.Group = t.spell("label", a.Label), t.spell("group", a.Group)
	e := t.byPath[path.String()]
	if e == nil {
		e = &entry{written: written, path: path}
		t.entries, t.byPath[path.String()] = append(t.entries, e), e
		t.byName[path.name()] = append(t.byName[path.name()], e)
	}
	at := slices.IndexFunc(e.annotations, func(other recognition.Annotation) bool { return other.Start == a.Start && other.End == a.End })
	if at < 0 {
		e.annotations = append(e.annotations, a)
	} else if other := e.annotations[at]; other.Label != a.Label {
		return fmt.Errorf("%s has two labels, %q and %q: keep one, or give each its own start and end", written, other.Label, a.Label)
	}
	return nil
}

// spell takes "Walk", "walk" and "walk." for one word, and says so.
func (t *Table) spell(column, text string) string {
	text = norm.NFC.String(text)
	key := [2]string{column, strings.ToLower(norm.NFKC.String(strings.TrimSuffix(text, ".")))}
	first, seen := t.spellings[key]
	if !seen {
		t.spellings[key] = text
		return text
	}
	if first != text {
		if notice := fmt.Sprintf("the %s %q is taken to be %q", column, text, first); !slices.Contains(t.Notices, notice) {
			t.Notices = append(t.Notices, notice)
		}
	}
	return first
}
