// Package testbin builds the project's programs, so that tests and benchmarks
// can run them as users do.
package testbin

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

var built sync.Map // package path to func() (string, error)

// Root returns the project's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..", "..")
}

// Path builds a main package, such as "cmd/ingest", and returns the program. It
// stays in bin/test, where the next build reuses it if nothing has changed.
func Path(tb testing.TB, pkg string) string {
	tb.Helper()
	once, _ := built.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return build(pkg) }))
	path, err := once.(func() (string, error))()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

func build(pkg string) (string, error) {
	path := filepath.Join(Root(), "bin", "test", filepath.Base(pkg))
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	// Test packages run side by side, so flock keeps two from writing one program.
	cmd := exec.Command("flock", path+".lock", "go", "build", "-tags", "gocv_specific_modules,gocv_videoio", "-o", path, "./"+pkg)
	cmd.Dir = Root()
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, output)
	}
	return path, nil
}

// Outcome is what a finished program left behind.
type Outcome struct {
	Stdout, Stderr string
	Status         int
}

// Run runs a main package to its end.
func Run(tb testing.TB, pkg string, args ...string) Outcome {
	tb.Helper()
	return Finish(tb, exec.CommandContext(tb.Context(), Path(tb, pkg), args...))
}

// Finish runs cmd to its end.
func Finish(tb testing.TB, cmd *exec.Cmd) Outcome {
	tb.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		tb.Fatal(err)
	}
	return Outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Data returns a path in the folder of real footage that KINESIX_DATA names, by
// default ../shared/data beside the checkout. It skips the test if that is absent.
func Data(tb testing.TB, elem ...string) string {
	tb.Helper()
	dir := os.Getenv("KINESIX_DATA")
	if dir == "" {
		dir = filepath.Join(Root(), "..", "shared", "data")
	}
	path := filepath.Join(append([]string{dir}, elem...)...)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("no real data (set KINESIX_DATA): %v", err)
	}
	return path
}
