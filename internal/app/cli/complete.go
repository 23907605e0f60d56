package cli

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
)

// typedLine returns the command line up to the cursor, if a shell started the
// program to complete it, as bash's "complete -C" does.
func typedLine() (line string, ok bool) {
	runes := []rune(os.Getenv("COMP_LINE"))
	point, err := strconv.Atoi(os.Getenv("COMP_POINT"))
	if err != nil || point < 1 || len(runes) == 0 {
		return "", false
	}
	return string(runes[:min(point, len(runes))]), true
}

// completions lists the commands or flags that could finish the line's last word.
// Where there are none, the shell offers file names.
func completions(root *kong.Node, line string) (matches []string) {
	words := strings.Fields(line + "\x00") // so that an empty last word counts
	if len(words) < 2 {
		return nil
	}
	partial := strings.TrimSuffix(words[len(words)-1], "\x00")
	node, passed := root, words[1:len(words)-1]
	for len(passed) > 0 {
		i := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == passed[0] })
		if i < 0 {
			break
		}
		node, passed = node.Children[i], passed[1:]
	}

	offer := func(word string, hidden bool) {
		if !hidden && strings.HasPrefix(word, partial) {
			matches = append(matches, word)
		}
	}
	if strings.HasPrefix(partial, "-") {
		if node.DefaultCmd != nil {
			node = node.DefaultCmd
		}
		for _, flag := range slices.Concat(node.AllFlags(true)...) {
			offer("--"+flag.Name, flag.Hidden)
		}
	} else if len(passed) == 0 && (partial != "" || node.DefaultCmd == nil) {
		for _, child := range node.Children {
			offer(child.Name, child.Hidden)
		}
	}
	return matches
}
