package kinesix_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/kinesix/kinesix/"

func list(t *testing.T, format string, patterns ...string) []string {
	t.Helper()
	args := append([]string{"list", "-tags", "gocv_specific_modules,gocv_videoio", "-f", format}, patterns...)
	output, err := exec.Command("go", args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(strings.ReplaceAll(string(output), module, "./"))
}

func private(path string) bool {
	return !strings.HasPrefix(path, "./") || regexp.MustCompile(`/(internal|cmd|examples|bench)\b`).MatchString(path)
}

func TestImportsFollowTheArchitecturePage(t *testing.T) {
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, pkg := range slices.DeleteFunc(list(t, "{{.ImportPath}}", "./..."), private) {
		row := regexp.MustCompile("(?m)^\\| `" + pkg[2:] + "` \\|[^|]*\\|([^|]*)\\|").FindSubmatch(page)
		if row == nil {
			t.Errorf("the page lacks %s", pkg)
			continue
		}
		imports := slices.DeleteFunc(list(t, `{{join .Imports " "}}`, pkg), private)
		got := strings.ReplaceAll(strings.Join(imports, ", "), "./", "")
		if want := strings.TrimSpace(strings.ReplaceAll(string(row[1]), "`", "")); got != want {
			t.Errorf("%s imports %q; the page says %q", pkg, got, want)
		}
		for _, dependency := range list(t, `{{join .Deps " "}}`, pkg) {
			if pkg != "./video" && regexp.MustCompile(`gocv|nats-server|openblas`).MatchString(dependency) {
				t.Errorf("%s depends on %s", pkg, dependency)
			}
		}
	}
}

func TestOnlyVideoImportsGoCV(t *testing.T) {
	users := list(t, `{{range .Imports}}{{if eq . "gocv.io/x/gocv"}}{{$.ImportPath}}{{end}}{{end}}`, "./...")
	if !slices.Equal(users, []string{"./video"}) {
		t.Errorf("imported by %v", users)
	}
}
