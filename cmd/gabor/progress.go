package main

import (
	"fmt"
	"math"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/kinesix/kinesix/filters/gabor"
)

const (
	barSteps = 1000
	// saveEvery is the most learning that a crash can lose.
	saveEvery = 10 * time.Second
)

// progress saves checkpoints, and shows a bar on a terminal or, elsewhere, a line
// with each checkpoint.
type progress struct {
	checkpoint string
	saved      time.Time
	bar        *progressbar.ProgressBar // nil unless standard error is a terminal
	worst      float64                  // residual
}

func newProgress(checkpoint string) *progress {
	p := &progress{checkpoint: checkpoint, saved: time.Now()}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.bar = progressbar.NewOptions(barSteps, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(20),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(true), progressbar.OptionThrottle(100*time.Millisecond))
	}
	return p
}

func (p *progress) step(l gabor.Learning) error {
	text, share := p.describe(l)
	if p.bar != nil {
		p.bar.Describe(text)
		_ = p.bar.Set(min(int(share*barSteps), barSteps-1)) // a bar that cannot be drawn is no reason to stop
	}
	if time.Since(p.saved) < saveEvery {
		return nil
	}
	if p.saved = time.Now(); p.bar == nil {
		fmt.Fprintln(os.Stderr, text)
	}
	return l.Save(p.checkpoint)
}

// describe gives the share done: of the rounds, then of the residual's fall to the tolerance on a log scale.
func (p *progress) describe(l gabor.Learning) (text string, share float64) {
	if l.Iterations == 0 {
		return fmt.Sprintf("round %d of %d, loss %.3f", l.Rounds, l.PlannedRounds, l.Loss), float64(l.Rounds) / float64(l.PlannedRounds)
	}
	if p.worst = max(p.worst, l.Residual); p.worst > l.Tolerance {
		share = math.Log(p.worst/l.Residual) / math.Log(p.worst/l.Tolerance)
	}
	return fmt.Sprintf("iteration %d, loss %.3f, residual %.2g", l.Iterations, l.Loss, l.Residual), min(share, 1)
}

func (p *progress) close() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
