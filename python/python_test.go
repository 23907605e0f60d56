// Package python runs the Python package's tests against the real programs.
package python

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/internal/testkit/feedtest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

// python is Debian's, whose pandas is old and has no pyarrow, unless KINESIX_PYTHON names another.
func python(t *testing.T, modules string) string {
	t.Helper()
	program := os.Getenv("KINESIX_PYTHON")
	if program == "" {
		program = "/usr/bin/python3"
	}
	if exec.Command(program, "-c", "import "+modules).Run() != nil {
		t.Skipf("needs a Python with %s", modules)
	}
	return program
}

// clone copies the files that packaging reads, so that the test leaves nothing in the real
// clone. Reading them also tells go test's cache to run the tests again when they change.
func clone(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	for _, folder := range []string{"python", "docs", "packaging", "scripts"} {
		must(t, os.CopyFS(filepath.Join(root, folder), os.DirFS(filepath.Join(testbin.Root(), folder))))
	}
	for _, name := range []string{"pyproject.toml", "README.md", "CHANGELOG.md", "LICENSE"} {
		must(t, os.Symlink(filepath.Join(testbin.Root(), name), filepath.Join(root, name)))
	}
	testbin.Path(t, "cmd/reduce")
	must(t, os.Symlink(filepath.Dir(testbin.Path(t, "cmd/ingest")), filepath.Join(root, "bin")))
	return root
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), []string{"PYTHONPATH="}, env)
	got := testbin.Finish(t, cmd)
	if got.Status != 0 {
		t.Fatalf("%s %v: status %d\n%s%s", program, args, got.Status, got.Stdout, got.Stderr)
	}
	return strings.TrimSpace(got.Stdout)
}

func TestPackage(t *testing.T) {
	if testing.Short() {
		t.Skip("runs no Go code of its own")
	}
	for _, module := range []string{"test_analysis", "test_subscription"} {
		t.Run(module, func(t *testing.T) {
			t.Parallel()
			program, root := python(t, "pandas"), clone(t)
			run(t, filepath.Join(root, "python", "tests"), []string{
				"PATH=" + filepath.Join(root, "bin") + string(filepath.ListSeparator) + os.Getenv("PATH"),
				"PYTHONPATH=" + filepath.Join(root, "python"),
				"NATS_URL=" + feedtest.StartServer(t).URL, "XDG_STATE_HOME=" + t.TempDir(),
			}, program, "-m", "unittest", module)
		})
	}
}

// whereImported prints the package's folder, if its types are marked.
const whereImported = `import kinesix, pathlib; print(pathlib.Path(kinesix.__file__).with_name("py.typed").resolve(True).parent)`

func TestPipInstallsFromTheClone(t *testing.T) {
	if testing.Short() {
		t.Skip("runs no Go code of its own")
	}
	t.Parallel()
	program, root, venv := python(t, "pandas, setuptools, wheel, pip"), clone(t), t.TempDir()
	run(t, root, nil, program, "-m", "venv", "--system-site-packages", "--without-pip", venv)
	program = filepath.Join(venv, "bin", "python")
	run(t, root, nil, program, "-m", "pip", "install", "--no-index", "--no-build-isolation", ".")
	if got := run(t, venv, nil, program, "-c", whereImported); !strings.HasPrefix(got, venv) {
		t.Errorf("imported from %s", got)
	}
}

func TestInstallPutsThePackageWherePythonLooks(t *testing.T) {
	if testing.Short() {
		t.Skip("runs no Go code of its own")
	}
	t.Parallel()
	program, root, prefix := python(t, "pandas"), clone(t), t.TempDir()
	testbin.Path(t, "cmd/gabor")
	// As with PREFIX=$HOME/.local.
	env := []string{"PYTHONUSERBASE=" + prefix, "PATH=" + filepath.Dir(program) + string(filepath.ListSeparator) + os.Getenv("PATH")}
	run(t, root, env, "scripts/install.sh", "install", "", prefix)
	folder := run(t, prefix, env, program, "-c", whereImported)
	if !strings.HasPrefix(folder, prefix) {
		t.Fatalf("imported from %s", folder)
	}
	run(t, root, env, "scripts/install.sh", "uninstall", "", prefix)
	if _, err := os.Stat(folder); err == nil {
		t.Errorf("%s is still there", folder)
	}
}
