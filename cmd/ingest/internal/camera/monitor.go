package camera

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/wake"
)

const (
	// A state is judged by the frames of the last memory or, if those are too few, the last fewestFrames.
	memory       = 2 * time.Second
	fewestFrames = 8
	// A state that goes by a share of those frames begins above one share and ends below the
	// other. A frozen picture twitches at each key frame, so not all of its frames are repeats.
	beginAbove, endBelow = 0.85, 0.6
	// severalGaps among those frames mean that dropping is going on, and was no single mishap.
	severalGaps = 3

	// silentAfter, beyond two of its intervals, is how long a camera may seem well without a frame.
	silentAfter = 1500 * time.Millisecond
	// A camera that was behind must be punctual for so long to be well. A reconnection
	// makes any camera punctual at first.
	recovery = 3 * time.Second
)

var (
	errSilent     = errors.New("frames have stopped coming")
	errCorrupt    = errors.New("data is being lost on the way from the camera, so its pictures are corrupt")
	errSlowOutput = errors.New("frames are being dropped, because the output is too slow")
	errFullLink   = errors.New("the link is full, so nothing says when its JPEG pictures were taken; lower the camera's size, quality or rate")
	errGaps       = errors.New("frames are being dropped, by the camera or because this machine is too slow")
)

// recentFrame is what the state needs to know of a frame.
type recentFrame struct {
	came                 time.Time
	time                 float64
	repeat, damaged, gap bool
}

// monitor gathers a Status. A state is worked out whenever it is asked for, because
// silence sends no message.
type monitor struct {
	log     *slog.Logger
	changed wake.Signal

	sync.Mutex
	status Status

	connection    State // Live while there is one, however it is doing
	connectionErr error
	notStored     func(source string) error

	recent             []recentFrame // of this connection
	lastFrame, refused time.Time     // when the last came, and when the output last had no room
	pulsed, unpunctual time.Time
	step               time.Duration // between decoded frames
	readLag, writeLag  time.Duration
	late               error // why frames are stale
	linkFull           bool

	reporting sync.Mutex
	reported  Status
}

func (m *monitor) start(log *slog.Logger, identity Status) {
	m.log, m.changed, m.lastFrame = cmp.Or(log, slog.New(slog.DiscardHandler)), wake.New(), time.Now()
	identity.State, identity.Since = Connecting, m.lastFrame
	m.status, m.reported, m.connection = identity, identity, Connecting
	m.notStored = func(string) error { return nil }
}

func (m *monitor) snapshot() Status {
	m.Lock()
	defer m.Unlock()
	state, err := m.judge()
	if state != m.status.State {
		m.status.State, m.status.Since = state, time.Now()
	}
	status := m.status
	if status.Age = time.Since(m.lastFrame).Seconds(); err != nil {
		status.Error = err.Error()
	}
	if m.connection == Live && state != Silent {
		status.Lag, status.FPS = max(0, m.readLag+m.writeLag).Seconds(), m.rate()
	}
	return status
}

// judge returns the worst thing that is true of the camera.
func (m *monitor) judge() (State, error) {
	mostly := func(state State, is func(recentFrame) bool) bool {
		share := float64(m.count(is)) / float64(max(len(m.recent), fewestFrames))
		return share > beginAbove || share > endBelow && m.status.State == state
	}
	switch notStored := m.notStored(m.status.Source); {
	case m.connection != Live:
		return m.connection, m.connectionErr
	case time.Since(m.pulsed) > silentAfter+2*m.step:
		return Silent, errSilent
	case notStored != nil:
		return NotStored, notStored
	case m.late != nil:
		return Behind, m.late
	case m.linkFull:
		return Behind, errFullLink
	case time.Since(m.refused) < memory:
		return Behind, errSlowOutput
	case mostly(Damaged, func(f recentFrame) bool { return f.damaged }):
		return Damaged, errCorrupt
	case m.count(func(f recentFrame) bool { return f.gap }) >= severalGaps:
		return Behind, errGaps
	case mostly(Still, func(f recentFrame) bool { return f.repeat }):
		return Still, nil
	}
	return Live, nil
}

func (m *monitor) count(is func(recentFrame) bool) (n int) {
	for _, f := range m.recent {
		if is(f) {
			n++
		}
	}
	return n
}

// rate falls as soon as a frame is overdue. A burst of frames does not raise it.
func (m *monitor) rate() float64 {
	steps := float64(len(m.recent) - 1)
	if steps < 1 {
		return 0
	}
	first, last := m.recent[0], m.recent[len(m.recent)-1]
	span := max(last.came.Sub(first.came).Seconds(), last.time-first.time)
	return steps / (span + max(0, time.Since(last.came).Seconds()-span/steps))
}

// report logs the state if it or its cause has changed, and calls for a heartbeat.
func (m *monitor) report() {
	m.reporting.Lock()
	defer m.reporting.Unlock()
	s := m.snapshot()
	if s.State == m.reported.State && s.Error == m.reported.Error {
		return
	}
	if m.reported = s; s.Error == "" || s.State == Stopped {
		m.log.Info("camera "+string(s.State), "name", s.Name)
	} else {
		m.log.Warn("camera "+string(s.State), "name", s.Name, "address", s.Address, "error", s.Error)
	}
	m.changed.Notify()
}

func (m *monitor) update(change func()) {
	m.Lock()
	defer m.Unlock()
	change()
}

// disconnect takes any state in which there is no connection.
func (m *monitor) disconnect(state State, err error) {
	m.update(func() { m.connection, m.connectionErr, m.recent = state, err, nil })
	m.report()
}

func (m *monitor) pulse(p pulse) {
	m.update(func() {
		if m.pulsed, m.step, m.readLag = time.Now(), p.Step, p.Lag; p.Lag > dropAbove || m.connection != Live {
			m.unpunctual = m.pulsed
		}
		if err := p.lateness(); err != nil || m.pulsed.Sub(m.unpunctual) > recovery {
			m.late = err
		}
		m.linkFull = p.LinkFull
		m.status.Dropped += p.Dropped
	})
}

func (m *monitor) drop(frames int) { m.update(func() { m.status.Dropped += frames }) }
func (m *monitor) refuse()         { m.update(func() { m.status.Dropped++; m.refused = time.Now() }) }
func (m *monitor) reconnect()      { m.update(func() { m.status.Reconnects++ }) }

func (m *monitor) written(frame *feed.Message) {
	m.update(func() { m.writeLag = time.Since(frame.Wall); m.status.Frames++ })
}

func (m *monitor) frame(frame *feed.Message) {
	m.Lock()
	defer m.Unlock()
	has := func(flag feed.Flag) bool { return slices.Contains(frame.Flags, flag) }
	m.connection, m.status.Width, m.status.Height, m.lastFrame = Live, frame.Width, frame.Height, time.Now()
	m.recent = append(m.recent, recentFrame{m.lastFrame, frame.Time, has(feed.FlagRepeat), has(feed.FlagDamage), has(feed.FlagGap)})
	for len(m.recent) > fewestFrames && m.lastFrame.Sub(m.recent[0].came) > memory {
		m.recent = m.recent[1:]
	}
}
