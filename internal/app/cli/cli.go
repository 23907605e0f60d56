// Package cli gives the three programs the same behaviour on the command line:
// flags, help, signals and exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

// Version is set by the linker in a build from the Makefile.
var Version = "dev"

const (
	exitFailed = 1
	exitUsage  = 2
)

// sameSignal is how long further signals count as echoes of the first. timeout, sudo and
// service managers signal both a process and its group.
const sameSignal = time.Second

// ErrReported ends a program with status 1 when the failures have already been
// printed, one line each.
var ErrReported = errors.New("some inputs failed")

type usageError struct{ error }

// Usage marks err as a mistake in how the program was called: exit status 2.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// Usagef is Usage with a formatted message.
func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }

type common struct {
	Version kong.VersionFlag `help:"Print the version."`
}

// Main parses the command line into grammar, calls the chosen command's
// Run(context.Context) error, and exits. Ctrl-C or SIGTERM cancels the context;
// another, a second or more later, ends the program at once.
func Main(name, description string, grammar any, options ...kong.Option) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() { time.AfterFunc(sameSignal, stop) })

	parser := kong.Must(grammar, append([]kong.Option{
		kong.Name(name),
		kong.Description(description),
		kong.Embed(&common{}),
		kong.Vars{"version": name + " " + Version},
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Help(help),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
	}, options...)...)

	if completed(parser) {
		return
	}
	command, err := parser.Parse(os.Args[1:])
	if err != nil {
		err = Usagef("%w (see %s --help)", err, name)
	} else {
		err = command.Run()
	}
	os.Exit(report(name, err))
}

func report(name string, err error) (status int) {
	if err == nil {
		return 0
	}
	if !errors.Is(err, ErrReported) {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
	}
	if errors.As(err, new(usageError)) || errors.Is(err, atomicfile.ErrIsInput) {
		return exitUsage
	}
	return exitFailed
}

// help adds to a program's own help that of its default command, whose flags are
// the ones that most people are looking for.
func help(options kong.HelpOptions, ctx *kong.Context) error {
	usual := ctx.Model.DefaultCmd
	if usual == nil || slices.ContainsFunc(ctx.Args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }) {
		return kong.DefaultHelpPrinter(options, ctx)
	}
	for _, args := range [][]string{{usual.Name}, nil} {
		traced, err := kong.Trace(ctx.Kong, args)
		if err != nil {
			return err
		}
		if args == nil {
			traced.Path = traced.Path[:1] // the program, not the command that it implies
			fmt.Fprintln(ctx.Stdout)
		}
		if err := kong.DefaultHelpPrinter(options, traced); err != nil {
			return err
		}
	}
	return nil
}
