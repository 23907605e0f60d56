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

// goPackage is one of the project's packages. Paths within the project are relative
// to its root.
type goPackage struct {
	path         string
	imports      []string // of the project, leaving out its tests'
	direct, deps string   // all that it imports, and all that it depends on
}

func packages(t *testing.T) (all []goPackage) {
	t.Helper()
	const format = `{{if .GoFiles}}{{.ImportPath}}|{{join .Imports " "}}|{{join .Deps " "}}{{end}}`
	output, err := exec.Command("go", "list", "-tags", "gocv_specific_modules,gocv_videoio", "-f", format, "./...").Output()
	must(t, err)
	for line := range strings.Lines(string(output)) {
		fields := strings.Split(line, "|")
		p := goPackage{path: strings.TrimPrefix(fields[0], module), direct: fields[1], deps: fields[2]}
		for imported := range strings.FieldsSeq(p.direct) {
			if path, ours := strings.CutPrefix(imported, module); ours {
				p.imports = append(p.imports, path)
			}
		}
		all = append(all, p)
	}
	return all
}

// layer names the row of the architecture page that a package belongs to.
func layer(path string) string {
	switch parts := strings.Split(path, "/"); {
	case parts[0] == "internal":
		return "internal/" + parts[1]
	case parts[0] == "cmd" && strings.HasSuffix(path, "test"):
		return "cmd's tests"
	case parts[0] == "cmd" || parts[0] == "examples":
		return parts[0]
	}
	return "public"
}

// documented returns the names in the third column of a row of the architecture page.
func documented(t *testing.T, row string) (names []string) {
	t.Helper()
	page, err := os.ReadFile("docs/architecture.md")
	must(t, err)
	found := regexp.MustCompile("(?m)^\\| `" + row + "` \\|[^|]*\\|([^|]*)\\|").FindSubmatch(page)
	if found == nil {
		t.Fatalf("docs/architecture.md has no row for %s", row)
	}
	return strings.FieldsFunc(string(found[1]), func(r rune) bool { return strings.ContainsRune("`, ", r) })
}

func TestEveryLayerImportsOnlyWhatThePageAllows(t *testing.T) {
	for _, p := range packages(t) {
		from := layer(p.path)
		if from == "cmd's tests" {
			continue
		}
		allowed := append(documented(t, from), from)
		for _, imported := range p.imports {
			if !slices.Contains(allowed, layer(imported)) {
				t.Errorf("%s imports %s, and may import only %v", p.path, imported, allowed)
			}
		}
	}
}

func TestPublicPackagesImportWhatThePageSays(t *testing.T) {
	private := func(path string) bool { return layer(path) != "public" || strings.Contains(path, "/internal/") }
	for _, p := range packages(t) {
		if private(p.path) {
			continue
		}
		if got, want := slices.DeleteFunc(p.imports, private), documented(t, p.path); !slices.Equal(got, want) {
			t.Errorf("%s imports %v; the page says %v", p.path, got, want)
		}
		if heavy := regexp.MustCompile(`gocv|nats-server|openblas`).FindString(p.deps); heavy != "" && p.path != "video" {
			t.Errorf("%s depends on %s", p.path, heavy)
		}
	}
}

func TestOnlyVideoImportsGoCV(t *testing.T) {
	for _, p := range packages(t) {
		if uses := strings.Contains(p.direct, "gocv.io/x/gocv"); uses != (p.path == "video") {
			t.Errorf("%s imports GoCV: %t", p.path, uses)
		}
	}
}
