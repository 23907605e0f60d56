package broker_test

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/kinesix/kinesix/internal/bus/broker"
)

func TestSecretsGoOnlyWhereOthersCannotRead(t *testing.T) {
	open := must(os.MkdirTemp("/tmp", "kinesix")) //nolint:usetesting // TMPDIR may lie in a closed folder.
	defer os.RemoveAll(open)
	create := func(folder, file os.FileMode) *os.File {
		f := must(os.CreateTemp(open, "log"))
		if err := errors.Join(os.Chmod(open, folder), f.Chmod(file)); err != nil {
			t.Fatal(err)
		}
		return f
	}
	check := func(what string, f *os.File, want bool) {
		defer f.Close()
		if got := broker.Private(f); got != want {
			t.Errorf("%s is private: %t", what, got)
		}
	}
	check("a file that all can read", create(0o755, 0o644), false)
	check("a file that the group can read", create(0o755, 0o640), false)
	check("a closed file", create(0o755, 0o600), true)
	check("a file in a closed folder", create(0o700, 0o644), true)

	journal := must(net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(open, "journal")}))
	defer journal.Close()
	check("a socket", must(journal.File()), false)
}
