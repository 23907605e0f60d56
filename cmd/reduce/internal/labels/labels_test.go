package labels_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/cmd/reduce/internal/labels"
	"github.com/kinesix/kinesix/feed"
)

// resolve returns what a table says of some clips, and all that it has to remark. A clip
// without a slash is a source that has no path.
func resolve(t *testing.T, text string, clips ...string) string {
	path := filepath.Join(t.TempDir(), "labels.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	table, err := labels.Read(path)
	if err != nil {
		return strings.TrimPrefix(err.Error(), path+": ")
	}
	found := map[string]string{}
	for _, clip := range clips {
		first := &feed.Message{Source: clip}
		if strings.Contains(clip, "/") {
			first.Path = strings.Replace(clip, "HERE", filepath.Dir(path), 1)
		}
		for _, a := range table.Annotate(first) {
			found[clip] += "=" + strings.TrimSuffix(strings.Trim(fmt.Sprint(a), "{}"), "  0 0")
		}
	}
	mistaken, missing, err := table.Settle()
	if err != nil {
		return err.Error()
	}
	for _, clip := range mistaken {
		delete(found, clip.Source)
	}
	var parts []string
	for _, clip := range slices.Sorted(maps.Keys(found)) {
		parts = append(parts, clip+found[clip])
	}
	for _, path := range missing {
		parts = append(parts, "missing "+path)
	}
	return strings.Join(append(parts, table.Notices...), "; ")
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"clean":           "path,label\n/d/wave/1.mp4,wave\n/d/run/1.mp4,run\n",
		"a spreadsheet's": "\ufeffMy labels\r\nLabel ; PATH;notes\r\n wave ; /d/wave/1.mp4 ;x\r\n;;\r\nrun;/d/run/1.mp4\r\n",
		"relative":        "path,label\n./wave/1.mp4,wave\n../d/run/1.mp4,run\n",
		"Windows":         "path,label\nC:\\Users\\me\\Wave\\1.MP4,wave\nC:\\Users\\me\\run\\1.mp4,run\n",
		"no extensions":   "path,label\nwave\\1,wave\nrun\\1,run\n",
		"a repeated row":  "path,label\nwave/1.mp4,wave\nrun/1.mp4,run\nwave//1.mp4,wave\n",
	} {
		if got := resolve(t, text, "/d/wave/1.mp4", "/d/run/1.mp4", "/d/sit/1.mp4"); got != "/d/run/1.mp4=run; /d/wave/1.mp4=wave" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestRowsFindTheirOwnClips(t *testing.T) {
	for _, c := range []struct{ rows, clips, want string }{
		{"a/1.mp4,x", "HERE/a/1.mp4 HERE/old/a/1.mp4", "HERE/a/1.mp4=x"},
		{"/d/clips/a/1.mp4,x", "clips/a/1.mp4", "clips/a/1.mp4=x"},
		{"D:\\v\\1.mp4,x\nD:\\v\\2.mp4,y", "/d/1.mp4 /d/2.mp4", "/d/1.mp4=x; /d/2.mp4=y"},
		{"/d/a/1.mp4,x\n/d/b/1.mp4,y\n/d/b/é 2.mp4,z", "a-1 b-1 é_2 c-1", "a-1=x; b-1=y; é_2=z"},
		{"1.mp4,x", "/d/a/1.mp4 /d/b/1.mp4", "1.mp4 may mean /d/a/1.mp4 or /d/b/1.mp4: write more of its path"},
		// A missing clip's label must not go to its namesake in another folder.
		{"/d/train/1.mp4,x\n/d/train/2.mp4,x\n/d/train/3.mp4,y", "/d/train/3.mp4 /d/test/1.mp4 /d/test/2.mp4", "/d/train/3.mp4=y; missing /d/train/1.mp4; missing /d/train/2.mp4"},
		{"/d/a/1.mp4,x\n/d/a/2.mp4,x\n/d/b/1.mp4,y", "/d/b/1.mp4 /d/b/2.mp4 /d/c/1.mp4 /d/c/2.mp4", "/d/b/1.mp4=y; missing /d/a/1.mp4; missing /d/a/2.mp4"},
		{"a/1.mp4,Walk\na/2.mp4,walk\na/3.mp4,", "a/1.mp4 a/2.mp4 a/3.mp4", `a/1.mp4=Walk; a/2.mp4=Walk; the label "walk" is taken to be "Walk"; a/3.mp4 has no label, and is left out`},
		{"a/1.mp4,x\na/1.mp4,y", "", `a/1.mp4 has two labels, "x" and "y": keep one, or give each its own start and end`},
		{"", "", "it has no labels"},
	} {
		if got := resolve(t, "path,label\n"+c.rows, strings.Fields(c.clips)...); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.rows, got, c.want)
		}
	}
}

func TestStretches(t *testing.T) {
	for rows, want := range map[string]string{
		"a/1.mp4;x;1,5;3;ann\na/1.mp4;y;1:02,5;1:00:00;NA": "a/1.mp4=x ann 1.5 3=y  62.5 3600",
		"a/1.mp4;x;4;;ann":                    "a/1.mp4=x ann 4 0",
		"a/1.mp4;x;;2":                        "an end but no start",
		"a/1.mp4;é;0;2\na/1.mp4;e\u0301.;2;3": "a/1.mp4=é  0 2=é  2 3",
		"a/1.mp4;x;4;2":                       "does not run forward",
		"a/1.mp4;x;soon;2":                    `"soon"`,
	} {
		if got := resolve(t, "path;label;start;end;group\n"+rows, "a/1.mp4"); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", rows, got, want)
		}
	}
	if got := resolve(t, "file,class\na,b"); !strings.Contains(got, "columns path and label") {
		t.Error(got)
	}
}
