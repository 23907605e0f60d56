package cli

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/posener/complete"
	"github.com/willabides/kongplete"
)

// completed answers a shell that started the program to complete a command line, as
// bash's "complete -C" does, and reports whether one did.
func completed(parser *kong.Kong) bool {
	root, _ := kongplete.Command(parser) // it fails only on a predictor tag, and there are none
	if usual := parser.Model.DefaultCmd; usual != nil && !namesCommand(root, os.Getenv("COMP_LINE")) {
		root = root.Sub[usual.Name] // which leaves the shell to offer file names
	}
	answer := complete.New(parser.Model.Name, root)
	answer.Out = parser.Stdout
	return answer.Complete()
}

// namesCommand reports whether the line's first argument is, or begins, a command's name.
func namesCommand(root complete.Command, line string) bool {
	words := strings.Fields(line)
	return len(words) > 1 && slices.ContainsFunc(slices.Collect(maps.Keys(root.Sub)), func(name string) bool { return strings.HasPrefix(name, words[1]) })
}
