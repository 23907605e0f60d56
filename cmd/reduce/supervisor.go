package main

import (
	"bufio"
	"context"
	"errors"
	"io"
)

var errDismissed = errors.New("the supervisor has read enough")

// supervisor is a program, such as the Python package, that runs tail --supervised.
//
// Tail prints an empty line once it has subscribed. With --durable, a message counts as
// handled only when a newline on standard input confirms it: otherwise the checkpoint would
// pass messages that still lie unread in the pipe. Any other byte stops tail, and so does the
// end of its input, so that it never outlives its supervisor.
type supervisor struct{ confirmations chan struct{} }

// supervise returns a context that ends with errDismissed when the orders say so.
func supervise(ctx context.Context, orders io.Reader) (context.Context, supervisor) {
	ctx, dismiss := context.WithCancelCause(ctx)
	s := supervisor{make(chan struct{})} // unbuffered, so that a dismissal cannot overtake a confirmation
	go func() {
		defer dismiss(errDismissed)
		for r := bufio.NewReader(orders); ; {
			if order, err := r.ReadByte(); err != nil || order != '\n' {
				return
			}
			select {
			case s.confirmations <- struct{}{}:
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, s
}

func (s supervisor) awaitConfirmation(ctx context.Context) error {
	select {
	case <-s.confirmations:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
