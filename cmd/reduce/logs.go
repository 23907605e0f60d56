package main

import (
	"fmt"
	"os"

	"github.com/kinesix/kinesix/internal/app/cli"
)

// skipLog reports skipped messages, ever more rarely, so that a faulty publisher
// cannot flood the log.
type skipLog struct{ count int }

func (l *skipLog) report(err error) {
	if l.count++; l.count <= 4 || l.count&(l.count-1) == 0 {
		fmt.Fprintf(os.Stderr, "reduce: skipped (%d so far): %v\n", l.count, err)
	}
}

// lossLog reports messages that can no longer be had.
type lossLog struct{ any bool }

func (l *lossLog) report(err error) {
	l.any = true
	fmt.Fprintf(os.Stderr, "reduce: %v\n", err)
}

func (l *lossLog) err() error {
	if l.any {
		return cli.ErrReported
	}
	return nil
}
