package streams

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
)

// denialInterval is how soon a denied permission is noticed.
const denialInterval = 50 * time.Millisecond

// Denial is the subject of a denied permission, with the server's words.
type Denial struct {
	Subject string
	error
}

func (d *Denial) Unwrap() error { return d.error }

// WatchDenials returns a context that also ends, with a Denial as its cause, when
// the server denies a subject that matters. The server does not answer such a
// request: it only tells the connection, which may be the caller's and have an
// error handler of its own.
func WatchDenials(ctx context.Context, nc *nats.Conn, matters func(subject string) bool) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	before := nc.LastError()
	var look func()
	look = func() {
		if ctx.Err() != nil {
			return
		}
		if err := nc.LastError(); errors.Is(err, nats.ErrPermissionViolation) && !errors.Is(err, before) {
			_, rest, _ := strings.Cut(err.Error(), `"`)
			if subject, _, _ := strings.Cut(rest, `"`); matters(subject) {
				cancel(&Denial{subject, err})
			}
		}
		time.AfterFunc(denialInterval, look)
	}
	first := time.AfterFunc(denialInterval, look)
	return ctx, func() {
		first.Stop()
		cancel(nil)
	}
}

// plumbing reports whether a subject is one that requests to JetStream use.
func plumbing(subject string) bool {
	return strings.HasPrefix(subject, "$") || strings.HasPrefix(subject, "_INBOX") || subject == QueueSubject
}
