package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"testing"

	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

func writing(text string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, result)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

func TestWholeOrNotAtAll(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("out", []byte("old"), 0o600))
	if err := atomicfile.Write("out", nil, writing("half", io.ErrUnexpectedEOF)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("error = %v", err)
	}
	holds(t, "out", "old")
	must(t, atomicfile.Write("out", nil, writing("new", nil)))
	holds(t, "out", "new")
	if info, _ := os.Stat("out"); info.Mode().Perm() != 0o600 {
		t.Errorf("a private file became %v", info.Mode())
	}
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestNeverReplacesAnInput(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("clip", []byte("video"), 0o644))
	must(t, os.Symlink("clip", "soft"))
	must(t, os.Link("clip", "hard"))
	for _, path := range []string{"clip", "./clip", "soft", "hard"} {
		if _, err := atomicfile.Create(path, "rtsp://camera", "clip"); !errors.Is(err, atomicfile.ErrIsInput) {
			t.Errorf("Create(%q) = %v", path, err)
		}
	}
}

func TestWritesThroughALink(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("real", nil, 0o644))
	must(t, os.Symlink("real", "link"))
	must(t, atomicfile.Write("link", nil, writing("new", nil)))
	holds(t, "real", "new")
}
