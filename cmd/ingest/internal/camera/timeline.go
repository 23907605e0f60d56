package camera

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/pipeline"
)

// queueLength is how many frames may wait for a slow sink: about two seconds.
const queueLength = 64

// timeline joins the frames of successive connections into one run, and queues them
// for the sink.
type timeline struct {
	source, run string
	monitor     *monitor

	start, end float64   // the stretch to keep, in seconds
	epoch      time.Time // of the first frame, or else of the start of the run

	last        *feed.Message // of any connection
	connected   time.Time     // zero between connections
	firstNumber int           // what this connection's numbers and times are counted from
	firstTime   float64

	queue chan *feed.Message
	gap   bool // the last frame did not fit in the queue

	// Within the stretch to keep.
	queued, lost, damaged, reconnects int
}

func newTimeline(source string, options pipeline.Options, monitor *monitor) *timeline {
	t := &timeline{
		source: source, run: options.Run, monitor: monitor, queue: make(chan *feed.Message, queueLength),
		start: options.Start.Seconds(), end: math.Inf(1), epoch: time.Now(),
	}
	if options.Duration > 0 {
		t.end = t.start + options.Duration.Seconds()
	}
	return t
}

// offer takes a frame that is numbered and timed within its own connection, and reports
// whether the stretch to keep is over.
func (t *timeline) offer(m *feed.Message) (over bool) {
	if t.connected.IsZero() {
		t.connect(m)
	}
	m.Source, m.Run, m.Frame, m.Time = t.source, t.run, m.Frame+t.firstNumber, m.Time+t.firstTime
	dropped := 0
	if t.last != nil {
		dropped = m.Frame - t.last.Frame - 1
	}
	t.last = m
	t.monitor.drop(dropped)
	t.monitor.frame(m)
	if m.Time >= t.start {
		t.count(m, dropped)
	}
	switch {
	case m.Time < t.start || m.Time >= t.end:
	case len(t.queue) == cap(t.queue):
		t.monitor.refuse()
		t.gap, t.lost = true, t.lost+1
	default:
		if t.gap && !slices.Contains(m.Flags, feed.FlagGap) {
			m.Flags = append(m.Flags, feed.FlagGap)
		}
		t.gap, t.queued = false, t.queued+1
		t.queue <- m
	}
	return m.Time >= t.end
}

func (t *timeline) count(m *feed.Message, dropped int) {
	if t.lost += dropped; slices.Contains(m.Flags, feed.FlagDamage) {
		t.damaged++
	} else if slices.Contains(m.Flags, feed.FlagReconnect) {
		t.reconnects++
	}
}

// missing says what a finished stretch lacks, if that is more than a few dropped frames.
func (t *timeline) missing() error {
	if t.reconnects == 0 && t.damaged == 0 && 10*t.lost <= t.queued {
		return nil
	}
	return fmt.Errorf("%w: %d reconnections, %d corrupt frames and %d dropped", picture.ErrDamaged, t.reconnects, t.damaged, t.lost)
}

func (t *timeline) connect(first *feed.Message) {
	t.connected = time.Now()
	if t.last == nil {
		t.epoch, t.firstTime = t.connected, -first.Time
		return
	}
	const least = 0.001 // the wall clock may have been set back
	t.firstNumber = t.last.Frame + 1
	t.firstTime = t.last.Time + max(first.Wall.Sub(t.last.Wall).Seconds(), least) - first.Time
	first.Flags = []feed.Flag{feed.FlagReconnect}
	if first.Width != t.last.Width || first.Height != t.last.Height {
		first.Flags = append(first.Flags, feed.FlagResize)
	}
	t.monitor.reconnect()
}

// disconnect returns how long the connection gave frames for.
func (t *timeline) disconnect() (lasted time.Duration) {
	if !t.connected.IsZero() {
		lasted = time.Since(t.connected)
	}
	t.connected = time.Time{}
	return lasted
}

func (t *timeline) overdue() bool { return time.Since(t.epoch).Seconds() > t.end }
