package visual

import (
	"fmt"
	"sync"
)

// background does one piece of work at a time, beside the analysis.
type background struct {
	running sync.WaitGroup
	failure error
}

// start needs a wait since the last start.
func (b *background) start(what string, work func() error) {
	b.running.Go(func() {
		if err := work(); err != nil {
			b.failure = fmt.Errorf("%s: %w", what, err)
		}
	})
}

// wait returns the failure of any work so far.
func (b *background) wait() error {
	b.running.Wait()
	return b.failure
}
