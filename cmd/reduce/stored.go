package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/internal/bus/streams"
)

// withSubjects connects, and calls use with what is stored and its size in bytes.
func withSubjects(ctx context.Context, flags broker.Flags, use func(*streams.Client, []streams.StoredSubject, uint64) error) error {
	nc, err := flags.Connect(ctx)
	if err != nil {
		return err
	}
	defer nc.Close()
	js, err := streams.Open(ctx, nc, flags.Replicas)
	if err != nil {
		return err
	}
	subjects, bytes, err := js.Subjects(ctx)
	if err != nil {
		return err
	}
	return use(js, subjects, bytes)
}

type listCommand struct {
	JSON bool         `help:"Print JSON Lines."`
	NATS broker.Flags `embed:""`
}

// listed is a stored subject, and how its latest run stands.
type listed struct {
	Source   string    `json:"source"`
	Kind     string    `json:"kind"`
	Bank     string    `json:"bank"`
	Messages uint64    `json:"messages"`
	Stored   time.Time `json:"stored"`
	Run      string    `json:"run"`
	Status   string    `json:"status"`
}

func (c *listCommand) Run(ctx context.Context) error {
	return withSubjects(ctx, c.NATS, func(js *streams.Client, subjects []streams.StoredSubject, bytes uint64) error {
		rows := make([]listed, len(subjects))
		for i, s := range subjects {
			last, err := js.LastMsg(ctx, s)
			if err != nil {
				return fmt.Errorf("%s: %w", s.Source, err)
			}
			rows[i] = listed{Source: s.Source, Kind: streams.Kind(s.Stream), Bank: s.Bank, Messages: s.Messages, Stored: last.Time, Status: "unreadable"}
			if m, err := feed.Decode(last.Data); err == nil {
				rows[i].Run, rows[i].Status = m.Run, cmp.Or(string(m.Status), "unfinished")
			}
		}
		defer fmt.Fprintf(os.Stderr, "%s stored on %s\n", humanize.Bytes(bytes), broker.URL(js.Conn()))
		return cli.List(rows, c.JSON, "SOURCE\tKIND\tBANK\tMESSAGES\tLAST STORED\tLAST RUN\tSTATUS", listed.row)
	})
}

func (l listed) row() string {
	return fmt.Sprintf("%s\t%s\t%s\t%d\t%s\t%s\t%s", feed.SafeName(l.Source), l.Kind, feed.SafeName(l.Bank),
		l.Messages, l.Stored.Local().Format(time.DateTime), feed.SafeName(l.Run), feed.SafeName(l.Status))
}

type removeCommand struct {
	Sources []string     `arg:"" optional:"" name:"source" help:"Sources, as reduce list names them."`
	All     bool         `help:"Remove every source."`
	Bank    string       `placeholder:"NAME" help:"Remove only what this bank gave."`
	NATS    broker.Flags `embed:""`
}

func (*removeCommand) Help() string {
	return `Removes every stored run of each source. This cannot be undone.

Examples:

  reduce remove street door
  reduce remove --all --bank laguerre`
}

func (c *removeCommand) Run(ctx context.Context) error {
	if c.All == (len(c.Sources) > 0) {
		return cli.Usagef("name the sources to remove, or give --all")
	}
	return withSubjects(ctx, c.NATS, func(js *streams.Client, subjects []streams.StoredSubject, _ uint64) (err error) {
		removed := map[string]bool{}
		for _, h := range subjects {
			if !c.All && !slices.Contains(c.Sources, h.Source) || c.Bank != "" && c.Bank != h.Bank {
				continue
			}
			if err := js.Purge(ctx, h); err != nil {
				return fmt.Errorf("%s: %w", h.Source, err)
			}
			removed[h.Source] = true
			fmt.Fprintf(os.Stderr, "Removed %s (%s, %d messages)\n", feed.SafeName(h.Source), feed.SafeName(h.Bank), h.Messages)
		}
		for _, source := range c.Sources {
			if !removed[source] {
				fmt.Fprintf(os.Stderr, "reduce: %s: nothing like that is stored; see reduce list\n", source)
				err = cli.ErrReported
			}
		}
		return err
	})
}

type brokerCommand struct{}

func (*brokerCommand) Help() string {
	return `The embedded broker exits after 10 s without clients. This keeps it up until Ctrl-C, for programs that cannot start it, such as the nats client. The URL that it prints holds the token that they need.`
}

func (*brokerCommand) Run(ctx context.Context) error {
	nc, err := broker.ConnectEmbedded(ctx)
	if err != nil {
		return err
	}
	defer nc.Close()
	home, err := broker.FindHome()
	if err != nil {
		return err
	}
	token, err := home.Token(broker.TokenName)
	if err != nil {
		return err
	}
	if broker.Private(os.Stdout) {
		fmt.Printf("nats://%s@%s\n", token, nc.ConnectedAddr())
	} else {
		fmt.Println(broker.URL(nc))
		fmt.Fprintf(os.Stderr, "Other users may be able to read this output, so the URL lacks its token, which is in %s.\n", home.TokenFile(broker.TokenName))
	}
	<-ctx.Done()
	return nil
}
