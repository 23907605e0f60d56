package walk_test

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/kinesix/kinesix/internal/file/walk"
	"github.com/kinesix/kinesix/internal/testkit/cliptest"
)

func list(files walk.Files) string {
	var paths []string
	for path, err := range files {
		if errors.Is(err, fs.ErrPermission) {
			path += "!"
		}
		paths = append(paths, path)
	}
	return strings.Join(paths, " ")
}

func tree(t *testing.T, paths string) {
	t.Chdir(t.TempDir())
	for path := range strings.FieldsSeq(paths) {
		cliptest.Write(t, path, nil)
	}
}

func TestGlob(t *testing.T) {
	tree(t, "d/10.a d/9.a d/.9.a d/e/1.b d/e/f/2.a d/.h/3.a d/\xff/4.b {x}/{1}.a top.a")
	if err := os.Symlink("..", "d/e/loop"); err != nil {
		t.Fatal(err)
	}
	for pattern, want := range map[string]string{
		"*.a": "top.a", "d/*.a": "d/9.a d/10.a", "d/**/*.a": "d/9.a d/10.a d/e/f/2.a", "**/*.b": "d/e/1.b d/\xff/4.b",
		"*/e/*": "d/e/1.b d/e/f/2.a", "**/f": "d/e/f/2.a", "**/e/**/2.?": "d/e/f/2.a", "d/.h/*": "d/.h/3.a",
		"{x}/{1}*": "{x}/{1}.a", "gone/*": "", "d/[": "", "./d/e/../[0-9].a": "d/9.a",
	} {
		if got := list(walk.Glob(pattern)); got != want {
			t.Errorf("%s gives %q, not %q", pattern, got, want)
		}
	}
}

func TestUnreadableFolderIsReportedIfItCouldHoldAMatch(t *testing.T) {
	tree(t, "open/1.a shut/2.a")
	if err := errors.Join(os.Chmod(".", 0o755), os.Chmod("shut", 0)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Chmod("shut", 0o700) })
	if os.Geteuid() == 0 { // who can read anything
		const nobody = 65534
		if err := syscall.Seteuid(nobody); err != nil {
			t.Skip(err)
		}
		t.Cleanup(func() { _ = syscall.Seteuid(0) })
	}
	for pattern, want := range map[string]string{"**/*.a": "open/1.a shut!", "*/*.a": "open/1.a shut!", "o*/*.a": "open/1.a"} {
		if got := list(walk.Glob(pattern)); got != want {
			t.Errorf("%s gives %q, not %q", pattern, got, want)
		}
	}
}
