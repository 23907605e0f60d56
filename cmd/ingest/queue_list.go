package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/kinesix/kinesix/cmd/ingest/internal/queue"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/bus/broker"
)

type jobsCommand struct {
	OnlyRun string       `name:"run" placeholder:"ID" help:"Only the clips of this submission."`
	Failed  bool         `help:"Only those that are set aside or damaged."`
	Wait    bool         `help:"First wait until all have finished, and exit with 1 if any failed or was damaged."`
	Forget  bool         `help:"Then take those listed that have finished off the list. Their features stay."`
	JSON    bool         `help:"Print JSON Lines."`
	NATS    broker.Flags `embed:""`
}

func (*jobsCommand) Help() string {
	return `To try a failed clip again, submit it again.

Examples:

  ingest queue --failed
  ingest queue --wait --run "$(ingest submit clips/)"`
}

func (c *jobsCommand) Run(ctx context.Context) error {
	return withQueue(ctx, c.NATS, func(q *queue.Queue) error {
		list := q.Records
		if c.Wait {
			list = q.Wait
		}
		records, err := list(ctx, c.OnlyRun)
		if err != nil {
			return err
		}
		if len(records) == 0 && c.OnlyRun != "" {
			return errors.New("the queue knows no run " + c.OnlyRun)
		}
		count := map[queue.State]int{}
		for _, r := range records {
			count[r.State]++
		}
		records = slices.DeleteFunc(records, func(r queue.Record) bool { return c.Failed && r.State != queue.Failed && r.State != queue.Damaged })
		if err := cli.List(records, c.JSON, "RUN\tSOURCE\tSTATE\tFRAMES\tTRIES\tWORKER\tPROBLEM", jobRow); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "%d queued, %d running, %d done, %d damaged, %d failed\n",
			count[queue.Queued], count[queue.Running], count[queue.Done], count[queue.Damaged], count[queue.Failed])
		if c.Forget {
			err = q.Forget(ctx, records)
		}
		if err == nil && c.Wait && count[queue.Failed]+count[queue.Damaged] > 0 {
			return cli.ErrReported
		}
		return err
	})
}

func jobRow(r queue.Record) string {
	problem := ""
	if r.Error != "" {
		problem = strconv.Quote(r.Path + ": " + r.Error)
	}
	return fmt.Sprintf("%s\t%s\t%s\t%d\t%d\t%s\t%s", r.Run, r.Source, r.State, r.Frames, r.Tries, r.Worker, problem)
}
