package kinesix_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/internal/testkit/testbin"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^ *```.*?^ *```$")
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	link        = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`) // to a file, an anchor or both, but not to a URL
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func pages(t *testing.T) []string {
	t.Helper()
	docs, err := filepath.Glob("docs/*.md")
	must(t, err)
	return append(docs, "README.md", "CHANGELOG.md")
}

// withoutCode returns a page's text, less its blocks of code.
func withoutCode(t *testing.T, page string) string {
	t.Helper()
	return codeBlock.ReplaceAllString(string(cliptest.Read(t, page)), "")
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(t *testing.T, page string) (names []string) {
	t.Helper()
	for _, found := range heading.FindAllStringSubmatch(withoutCode(t, page), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return names
}

func TestEveryLinkOfTheManualResolves(t *testing.T) {
	for _, page := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(withoutCode(t, page), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	readme := withoutCode(t, "README.md")
	for _, page := range pages(t) {
		if page != "README.md" && !strings.Contains(readme, "]("+page) {
			t.Errorf("no link to %s", page)
		}
	}
}

func TestProseIsWrapped(t *testing.T) {
	const width = 120
	for _, page := range pages(t) {
		for line := range strings.SplitSeq(withoutCode(t, page), "\n") {
			if utf8.RuneCountInString(line) > width && !strings.HasPrefix(line, "|") {
				t.Errorf("%s has a line of over %d columns: %s", page, width, line)
			}
		}
	}
}

func TestCommandsInTheManualUseFlagsThatExist(t *testing.T) {
	t.Parallel()
	// The word after a program is its subcommand, or else an input such as clip.mp4 or clips/.
	command := regexp.MustCompile("(?m)(?:^|[ `])(ingest|reduce|gabor)( [a-z]+)?( [^\n`#|]*)")
	flag, negatable := regexp.MustCompile(` (--[a-z][a-z-]*)`), regexp.MustCompile(`--\[no-\](\w+)`)
	helps := map[string]string{}
	for _, page := range pages(t) {
		for _, found := range command.FindAllStringSubmatch(string(cliptest.Read(t, page)), -1) {
			name := found[1] + found[2]
			for _, used := range flag.FindAllStringSubmatch(found[3], -1) {
				if helps[name] == "" {
					help := testbin.Run(t, "cmd/"+found[1], strings.Fields(found[2]+" --help")...).Stdout
					helps[name] = negatable.ReplaceAllString(help, "--$1 --no-$1")
				}
				if !regexp.MustCompile(used[1] + `[= ]`).MatchString(helps[name]) {
					t.Errorf("%s: %s has no flag %s", page, name, used[1])
				}
			}
		}
	}
}

func TestThePythonPackageHasTheChangelogsVersion(t *testing.T) {
	release := regexp.MustCompile(`(?m)^## ([\d.]+)$`).FindStringSubmatch(withoutCode(t, "CHANGELOG.md"))[1]
	if !strings.Contains(string(cliptest.Read(t, "pyproject.toml")), "\nversion = \""+release+"\"\n") {
		t.Errorf("pyproject.toml is not at version %s", release)
	}
}
