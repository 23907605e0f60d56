package main

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

func TestSystemdUnitIsValidAndAlwaysRestarts(t *testing.T) {
	t.Parallel()
	unit := string(cliptest.Read(t, filepath.Join(testbin.Root(), "packaging", "kinesix.service")))
	for setting, want := range map[string]bool{"Restart=always": true, "StartLimitIntervalSec=0": true, "RestartPreventExitStatus=.*": false} {
		if regexp.MustCompile("(?m)^"+setting+"$").MatchString(unit) != want {
			t.Errorf("%s: want %v", setting, want)
		}
	}
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip(err)
	}
	unit = strings.Replace(unit, "@BIN@", filepath.Dir(testbin.Path(t, "cmd/ingest")), 1)
	path := cliptest.Write(t, filepath.Join(t.TempDir(), "kinesix.service"), []byte(unit))
	if got := testbin.Finish(t, exec.Command("systemd-analyze", "verify", path)); got.Status != 0 || strings.Contains(got.Stderr, "kinesix.service") {
		t.Errorf("%+v", got)
	}
}
