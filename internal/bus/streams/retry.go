package streams

import (
	"cmp"
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	// Patience is how long the broker may stay silent before a command gives up.
	Patience = 30 * time.Second
	// Timeout is how long one request may take before it is made again.
	Timeout = 3 * time.Second
	// Pause is the wait before a second attempt. Later waits grow to a second.
	Pause = 100 * time.Millisecond
)

// Forever calls attempt until it succeeds, returns a backoff.Permanent or ctx ends.
func Forever(ctx context.Context, attempt func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = Pause, time.Second
	_, err := backoff.Retry(ctx, func() (any, error) { return nil, attempt() }, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	return err
}

// Do makes a request until it succeeds, fails for good, or Patience runs out.
// That rides out a restart of the broker or the election of a leader.
func (c *Client) Do(ctx context.Context, request func(context.Context) error) error {
	ctx, stop := WatchDenials(ctx, c.Conn(), plumbing)
	defer stop()
	began := time.Now()
	return Forever(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, Timeout)
		defer cancel()
		err := request(ctx)
		if err != nil && time.Since(began) > Patience {
			return backoff.Permanent(giveUp(err))
		}
		return cmp.Or(backoff.Permanent(Final(err)), err)
	})
}

// Retry is Do for a request with a result.
func Retry[T any](ctx context.Context, c *Client, request func(context.Context) (T, error)) (result T, err error) {
	err = c.Do(ctx, func(ctx context.Context) (err error) {
		result, err = request(ctx)
		return err
	})
	return result, err
}
