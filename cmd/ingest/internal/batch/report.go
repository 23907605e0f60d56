package batch

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/pipeline"
)

// stepsPerClip is how finely the bar divides a clip.
const stepsPerClip = 1000

// Report prints a line about each input and, on a terminal, keeps a progress bar
// below those lines. It is safe for concurrent use.
type Report struct {
	// Quiet leaves out the line of an input that is complete.
	Quiet bool

	out   *os.File
	total int

	mu       sync.Mutex
	bar      *progressbar.ProgressBar // nil unless out is a terminal
	drawn    time.Time
	steps    int // of the clips that are running
	ended    int
	complete int
}

// NewReport starts a report on the given number of inputs.
func NewReport(out *os.File, inputs int, withBar bool) *Report {
	r := &Report{out: out, total: inputs}
	if withBar && inputs > 0 && term.IsTerminal(int(out.Fd())) {
		r.bar = progressbar.NewOptions(stepsPerClip*inputs, progressbar.OptionSetWriter(out),
			progressbar.OptionSetWidth(30), progressbar.OptionSetPredictTime(true), progressbar.OptionClearOnFinish())
	}
	return r
}

// advance moves the bar for a clip that has read so many frames.
func (r *Report) advance(steps, frames int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.steps += steps; r.bar == nil || time.Since(r.drawn) < 100*time.Millisecond {
		return
	}
	if r.drawn = time.Now(); r.total == 1 {
		r.bar.Describe(fmt.Sprintf("%d frames", frames))
	} else {
		r.bar.Describe(fmt.Sprintf("%d/%d clips", r.ended, r.total))
	}
	_ = r.bar.Set(stepsPerClip*r.ended + r.steps) // a bar that cannot be drawn is no reason to stop
}

// Done prints how an input ended.
func (r *Report) Done(path string, result pipeline.Result) {
	summary := fmt.Sprintf("%d frames, %d samples in %.2f s (%.0f frames/s)",
		result.Frames, result.Samples, result.Elapsed.Seconds(), float64(result.Frames)/result.Elapsed.Seconds())
	switch {
	case result.Err != nil && result.Frames == 0:
		summary = result.Err.Error()
	case result.Err != nil:
		summary = fmt.Sprintf("%v; %s", result.Err, summary)
	}
	r.end(path, summary, result.Status == feed.Complete)
}

// Skipped prints that an input was finished by an earlier run.
func (r *Report) Skipped(path string) { r.end(path, "already done", true) }

func (r *Report) end(path, summary string, complete bool) {
	if !complete || !r.Quiet {
		r.Note(path, summary)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ended++
	if complete {
		r.complete++
	}
}

// Note prints a line about an input.
func (r *Report) Note(path, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.bar != nil {
		_ = r.bar.Clear()
	}
	if strings.ContainsFunc(path, unicode.IsControl) {
		path = strconv.Quote(path) // a name is text, not a command to the terminal
	}
	fmt.Fprintf(r.out, "%s: %s\n", path, strings.ReplaceAll(text, "\n", "; "))
}

// Close removes the bar, sums up a batch that had trouble, and reports whether
// every input was complete.
func (r *Report) Close() (allComplete bool) {
	if r.bar != nil {
		_ = r.bar.Clear()
	}
	if r.complete < r.total && r.total > 1 {
		fmt.Fprintf(r.out, "%d of %d inputs complete, %d not complete, %d not started\n",
			r.complete, r.total, r.ended-r.complete, r.total-r.ended)
	}
	return r.complete == r.total
}
