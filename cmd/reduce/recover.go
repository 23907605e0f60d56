package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/app/results"
)

type recoverCommand struct {
	Paths     []string `arg:"" optional:"" name:"input" help:"What ingest wrote, a table with a column per feature, or - for standard input. Gives JSON Lines."`
	Features  numbers  `xor:"what" placeholder:"Y1,Y2,..." help:"Instead, one sample's features."`
	Pairs     bool     `xor:"what" help:"Instead, classify every pair of channels as independent, dominant or anti. Gives CSV."`
	Bank      string   `default:"orthonormal" placeholder:"NAME|FILE" help:"The bank that made the features. Default: orthonormal."`
	Single    bool     `help:"Exactly one channel is active. By default, the fewest that fit."`
	Amplitude float64  `placeholder:"X" help:"Its value, if known, which tells parallel signatures apart. Implies --single."`
	Tolerance float64  `default:"0.01" placeholder:"SHARE" help:"The share of the features that a fit may leave unexplained. Default: 0.01."`
	Out       string   `default:"-" placeholder:"FILE" help:"Default: standard output."`
}

func (*recoverCommand) Help() string {
	return `Channels count from 0: 6 x direction + scale. The paper counts from 1.

Examples:

  reduce recover --features 0,0,0.386,0.386,0,0      one sample
  reduce recover features.jsonl --out channels.jsonl
  reduce recover --pairs --bank laguerre`
}

// numbers is a list that may start with a minus sign, which kong's own would take for a flag.
type numbers []float32

func (n *numbers) Decode(ctx *kong.DecodeContext) error {
	for _, field := range strings.FieldsFunc(fmt.Sprint(ctx.Scan.Pop().Value), func(r rune) bool { return strings.ContainsRune(", \t[]", r) }) {
		v, err := strconv.ParseFloat(field, 32)
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("%q is not a finite number", field)
		}
		*n = append(*n, float32(v))
	}
	return nil
}

func (c *recoverCommand) Validate() error {
	switch {
	case (len(c.Paths) > 0) == (c.Pairs || len(c.Features) > 0):
		return errors.New("give input files, --features or --pairs, and only one of them")
	case !(c.Tolerance > 0 && c.Tolerance < 1):
		return errors.New("--tolerance must be between 0 and 1")
	case !(c.Amplitude >= 0 && c.Amplitude <= math.MaxFloat32):
		return errors.New("--amplitude must be a positive number")
	case !slices.Contains([]string{"", c.format()}, results.FormatOf(c.Out)) || results.IsNPY(c.Out):
		return fmt.Errorf("the result is %s, so it cannot go to %s", c.format(), c.Out)
	}
	return nil
}

func (c *recoverCommand) format() string {
	switch {
	case c.Pairs:
		return "csv"
	case len(c.Features) > 0:
		return "text"
	default:
		return "jsonl"
	}
}

func (c *recoverCommand) Run(ctx context.Context) error {
	choice, err := chooseBank(c.Bank)
	if err != nil {
		return err
	}
	recoverer, err := filters.NewRecoverer(choice.any, c.Tolerance)
	if err != nil {
		return cli.Usage(err)
	}
	if n := len(c.Features); n > 0 && n != choice.any.Outputs() {
		return cli.Usagef("--features has %d numbers, but bank %s has %d outputs", n, choice.any.Name(), choice.any.Outputs())
	}
	if c.Paths, err = results.List(c.Paths); err != nil {
		return err
	}
	return cli.WriteOut(c.Out, append(c.Paths, c.Bank), func(w io.Writer) (err error) {
		out := bufio.NewWriter(w)
		switch {
		case c.Pairs:
			printPairs(out, choice.any, recoverer.Pairs())
		case len(c.Features) > 0:
			printRecovery(out, choice.any, c.recover(recoverer, c.Features))
		default:
			err = c.recoverFiles(ctx, out, choice)
		}
		return cmp.Or(err, out.Flush())
	})
}

func (c *recoverCommand) recover(r *filters.Recoverer, features []float32) filters.Recovery {
	if c.Single || c.Amplitude > 0 {
		return r.Single(features, c.Amplitude)
	}
	return r.Sparse(features)
}

func printPairs(w io.Writer, bank *filters.Bank, pairs []filters.Pair) {
	fmt.Fprintln(w, "a,b,a_name,b_name,class,reads_as")
	for _, p := range pairs {
		fmt.Fprintf(w, "%d,%d,%s,%s,%s,%s\n", p.A, p.B, results.InputName(bank, p.A), results.InputName(bank, p.B), p.Class, strings.Trim(fmt.Sprint(p.ReadsAs), "[]"))
	}
}

func printRecovery(w io.Writer, bank *filters.Bank, r filters.Recovery) {
	describe := func(e filters.Estimate) string {
		terms := make([]string, len(e.Active))
		for i, channel := range e.Active {
			terms[i] = fmt.Sprintf("channel %d (%s) = %.3g", channel, results.InputName(bank, channel), e.Amplitudes[i])
		}
		return fmt.Sprintf("%s, leaving %.1f%% unexplained", cmp.Or(strings.Join(terms, ", "), "no channel"), 100*e.Residual)
	}
	fmt.Fprintln(w, describe(r.Estimate))
	if r.Ambiguous() {
		fmt.Fprintln(w, "ambiguous:", r.Doubt)
	}
	for _, rival := range r.Rivals {
		fmt.Fprintln(w, "  or", describe(rival))
	}
}
