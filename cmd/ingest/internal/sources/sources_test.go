package sources_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/cmd/ingest/internal/sources"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/file/npy"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
)

func tree(t *testing.T, paths string) {
	t.Chdir(t.TempDir())
	for path := range strings.FieldsSeq(paths) {
		cliptest.Write(t, path, []byte("x"))
	}
}

func describe(args string, options sources.Options) string {
	var lines []string
	for _, entry := range sources.List(strings.Fields(args), options) {
		line := entry.Name + "=" + entry.Path
		switch {
		case entry.Err != nil:
			line += "!"
		case entry.Camera != nil:
			line += " live"
		case options.Sequence:
			line += " " + strings.Join(entry.Files, "+")
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, ", ")
}

func TestList(t *testing.T) {
	clip := cliptest.Read(t, cliptest.Make(t, "clip.mp4", "-f lavfi -i testsrc=s=32x32:d=0.1"))
	tree(t, "d/10.mp4 d/9.MOV d/._9.MOV d/notes.md d/poster.png d/.trash/x.mp4 d/sub/z.mkv walk/1.avi run/1.avi two/c.mp4 two/c.avi none/a.txt 7 a[1].mp4")
	cliptest.Write(t, "d/nameless", clip)
	if err := os.Symlink("..", "d/sub/loop"); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		"d":                "9=d/9.MOV, 10=d/10.mp4, nameless=d/nameless, z=d/sub/z.mkv",
		"d/*.mp4 d/**/z.*": "10=d/10.mp4, z=d/sub/z.mkv",
		"walk run":         "walk-1=walk/1.avi, run-1=run/1.avi",
		"two":              "c-avi=two/c.avi, c-mp4=two/c.mp4",
		"a[1].mp4 7 3":     "a_1_=a[1].mp4, 7=7, video3=/dev/video3 live",
		"none gone.mp4 q*": "none=none!, gone=gone.mp4!, q_=q*!",

		"- rtsp://u:p@ss@cam/s ftp://u:p@x": "stdin=-, cam_s=rtsp://cam/s live, camera=ftp://...!",
		"u:pass@cam/s":                      "camera=...@cam/s!",
	} {
		if diff := cmp.Diff(want, describe(args, sources.Options{})); diff != "" {
			t.Errorf("%s:\n%s", args, diff)
		}
	}
}

func TestStacksAreListedWhereThereIsNoVideo(t *testing.T) {
	tree(t, "mixed/a.mp4 stacks/still.tif")
	for path, shape := range map[string][]int{"mixed/a.npy": {8, 8}, "stacks/b.npy": {8, 8}, "stacks/table.npy": {64}} {
		w, err := npy.Create(path, nil, shape...)
		if err != nil || w.Write(make([]float32, 128)) != nil || w.Commit() != nil {
			t.Fatal("cannot write", path)
		}
	}
	if got, want := describe("mixed stacks", sources.Options{}), "a=mixed/a.mp4, b=stacks/b.npy"; got != want {
		t.Errorf("%s, not %s", got, want)
	}
	if got, want := describe("stacks/b.npy", sources.Options{Sequence: true}), "b=stacks/b.npy stacks/b.npy"; got != want {
		t.Errorf("%s, not %s", got, want)
	}
}

func TestSequences(t *testing.T) {
	tree(t, "s/a/f10.png s/a/f9.png s/a/notes.txt s/b/1.JPG s/b/x2.JPG")
	const whole, a = "a=s/a s/a/f9.png+s/a/f10.png", "a=s/a/f9.png..f10.png s/a/f9.png+s/a/f10.png"
	for args, want := range map[string]string{
		"s": whole + ", b=s/b s/b/1.JPG+s/b/x2.JPG", "s/a/": whole, "s/a/*": a, "s/a/f%d.png": a, "s/a/f10.png s/a/f9.png": a,
		"s/b/%04d.JPG": "b=s/b/1.JPG..1.JPG s/b/1.JPG", "gone": "gone=gone!",
	} {
		if diff := cmp.Diff(want, describe(args, sources.Options{Sequence: true})); diff != "" {
			t.Errorf("%s:\n%s", args, diff)
		}
	}
}

func TestNamesAreSafeUniqueAndIndependentOfOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		paths := rapid.SliceOfN(rapid.StringMatching(`([aA]/){0,2}[aA][aA ._-]{0,2}\.(mp4|avi)`), 1, 12).Draw(t, "paths")
		names := func(paths []string) (pairs []string) {
			seen := map[string]bool{}
			for _, entry := range sources.List(paths, sources.Options{}) {
				if key := strings.ToLower(entry.Name); seen[key] || feed.SafeName(entry.Name) != entry.Name {
					t.Fatalf("the name %q is taken or unsafe", entry.Name)
				}
				seen[strings.ToLower(entry.Name)], pairs = true, append(pairs, entry.Path+"="+entry.Name)
			}
			slices.Sort(pairs)
			return pairs
		}
		if diff := cmp.Diff(names(paths), names(rapid.Permutation(paths).Draw(t, "shuffled"))); diff != "" {
			t.Fatal(diff)
		}
	})
}
