package embedded

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

// After one failed write a stream takes no more, not even a removal. So the broker
// keeps some disk in reserve, and recovers from a full one by letting that go and
// starting again. The new server then refuses messages with a clear error, and has
// room to remove some.
const (
	reserveFile = "reserve"
	maxReserve  = 8 << 20
)

// keepReserve sets aside a share of the room that is left. Failing to is no fault.
func (r *running) keepReserve() {
	store, free, _ := r.room()
	size := min(maxReserve, min(store, free)/8)
	if info, err := os.Stat(r.home.File(reserveFile)); size <= 0 || err == nil && info.Size() >= size {
		return
	}
	if file, err := os.Create(r.home.File(reserveFile)); err == nil {
		_, _ = io.CopyN(file, rand.Reader, size) // Zeros take no room on some file systems.
		file.Close()
	}
}

// watch keeps the server in working order until it is done, or ctx ends.
func (r *running) watch(ctx context.Context, done func() bool) error {
	for ; ctx.Err() == nil && !done(); time.Sleep(checkInterval) {
		if err := r.mend(); err != nil {
			return err
		}
	}
	return nil
}

// mend restarts the server if its store has failed, and clients reconnect and
// resend. Otherwise it passes on any room that the disk has gained.
func (r *running) mend() error {
	if !r.log.writeFailed.Load() && r.JetStreamEnabled() {
		if time.Since(r.measured) < remeasure {
			return nil
		}
		return r.passOnRoom()
	}
	_ = r.home.Dismiss() // start does so again, and reports a failure.
	r.Shutdown()
	r.WaitForShutdown()
	_ = os.Remove(r.home.File(reserveFile)) // It may be gone already.
	next, err := start(r.settings)
	if err == nil {
		*r = *next
	}
	return err
}

// problemLog passes on the server's errors, which are also its only word of a full
// disk, and drops its chatter.
type problemLog struct{ writeFailed atomic.Bool }

func (l *problemLog) Errorf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if strings.Contains(strings.ToLower(text), "write error") {
		l.writeFailed.Store(true)
	}
	log.Print("broker: ", text)
}

func (l *problemLog) Fatalf(format string, args ...any) { l.Errorf(format, args...) }
func (*problemLog) Noticef(string, ...any)              {}
func (*problemLog) Warnf(string, ...any)                {}
func (*problemLog) Debugf(string, ...any)               {}
func (*problemLog) Tracef(string, ...any)               {}
