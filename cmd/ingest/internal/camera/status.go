package camera

import (
	"cmp"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/wake"
)

// State is how a camera is doing.
type State string

// The states. In all but the last, the supervisor keeps trying.
const (
	Connecting State = "connecting" // for the first time
	Live       State = "live"
	Still      State = "still"   // frames come, but the picture has stopped changing
	Stalled    State = "stalled" // it stayed connected, but frames stopped
	Down       State = "down"
	Stopped    State = "stopped"
)

// States lists every State.
var States = []State{Connecting, Live, Still, Stalled, Down, Stopped}

// Up reports whether frames are coming.
func (s State) Up() bool { return s == Live || s == Still }

const (
	// memory is how many seconds the frame rate and the share of repeats look back.
	memory = 2.0
	// A frozen picture twitches at each key frame, so not all of its frames are repeats.
	stillAbove, liveBelow = 0.85, 0.6
	// traceLength is ten seconds of an ordinary camera.
	traceLength = 300
)

// Status is a camera's health at one moment. It holds no secret.
type Status struct {
	Name    string    `json:"name"`
	Source  string    `json:"source"`
	Run     string    `json:"run"`
	Address string    `json:"address"`
	Bank    string    `json:"bank"`
	State   State     `json:"state"`
	Since   time.Time `json:"since"`
	Error   string    `json:"error,omitempty"`

	Width      int     `json:"width"`
	Height     int     `json:"height"`
	Rate       float64 `json:"fps"`
	Frames     int     `json:"frames"`
	Dropped    int     `json:"dropped"`
	Reconnects int     `json:"reconnects"`
	// Lag is how many seconds the last frame waited, to be read and then to be written.
	Lag float64 `json:"lag"`
	// Age is the seconds since the last frame or, before any, since the start.
	Age float64 `json:"age"`
}

func (s Status) write(log *slog.Logger) {
	if s.Error == "" || s.State == Stopped {
		log.Info("camera "+string(s.State), "name", s.Name)
	} else {
		log.Warn("camera "+string(s.State), "name", s.Name, "address", s.Address, "error", s.Error)
	}
}

// TracePoint is the mean, over a frame's samples, of each of the first six features.
type TracePoint struct {
	Time     float64    `json:"time"`
	Features [6]float32 `json:"features"`
}

// Status returns the camera's health now.
func (c *Camera) Status() Status {
	c.monitor.Lock()
	defer c.monitor.Unlock()
	return c.monitor.snapshot()
}

// Trace returns the recent points that come after the given media time.
func (c *Camera) Trace(after float64) []TracePoint {
	c.monitor.Lock()
	defer c.monitor.Unlock()
	return slices.DeleteFunc(slices.Clone(c.monitor.trace), func(p TracePoint) bool { return p.Time <= after })
}

// monitor gathers a Status.
type monitor struct {
	sync.Mutex
	status  Status
	log     *slog.Logger
	changed wake.Signal
	trace   []TracePoint

	lastFrame          time.Time
	repeats            float64 // their share of recent frames
	lastTime, interval float64
	readLag, writeLag  time.Duration
}

func (m *monitor) start(log *slog.Logger, identity Status) {
	m.log, m.changed, m.lastFrame = cmp.Or(log, slog.New(slog.DiscardHandler)), make(chan struct{}, 1), time.Now()
	m.status = identity
	m.status.State, m.status.Since = Connecting, m.lastFrame
}

func (m *monitor) snapshot() Status {
	status := m.status
	status.Age = time.Since(m.lastFrame).Seconds()
	if status.State.Up() {
		status.Lag = max(0, m.readLag+m.writeLag).Seconds()
		if m.interval > 0 {
			status.Rate = 1 / m.interval
		}
	}
	return status
}

func (m *monitor) change(state State, err error) {
	why := ""
	if err != nil {
		why = err.Error()
	}
	m.Lock()
	changed := state != m.status.State || why != m.status.Error
	if state != m.status.State {
		m.status.Since = time.Now()
	}
	m.status.State, m.status.Error = state, why
	status := m.snapshot()
	m.Unlock()
	if changed {
		status.write(m.log)
		m.changed.Notify()
	}
}

func (m *monitor) update(change func()) {
	m.Lock()
	defer m.Unlock()
	change()
}

func (m *monitor) pulse(p pulse) {
	m.update(func() { m.readLag = p.Lag; m.status.Dropped += p.Dropped })
}
func (m *monitor) drop(frames int) { m.update(func() { m.status.Dropped += frames }) }
func (m *monitor) reconnect()      { m.update(func() { m.status.Reconnects++ }) }

func (m *monitor) written(frame *feed.Message) {
	m.update(func() { m.writeLag = time.Since(frame.Wall); m.status.Frames++ })
}

func (m *monitor) frame(frame *feed.Message) {
	state := Live
	m.update(func() {
		m.status.Width, m.status.Height, m.lastFrame = frame.Width, frame.Height, time.Now()
		if m.status.State.Up() {
			m.measure(frame.Time-m.lastTime, slices.Contains(frame.Flags, feed.FlagRepeat))
		} else {
			m.interval, m.repeats = 0, 0
		}
		if m.repeats > stillAbove || m.repeats > liveBelow && m.status.State == Still {
			state = Still
		}
		m.lastTime = frame.Time
		m.extendTrace(frame)
	})
	m.change(state, nil)
}

func (m *monitor) measure(step float64, repeat bool) {
	m.interval = cmp.Or(m.interval, step)
	weight := min(m.interval/memory, 0.25)
	m.interval += weight * (step - m.interval)
	if m.repeats *= 1 - weight; repeat {
		m.repeats += weight
	}
}

func (m *monitor) extendTrace(frame *feed.Message) {
	if mean, ok := frame.Mean(); ok {
		point := TracePoint{Time: frame.Time}
		copy(point.Features[:], mean.Features)
		m.trace = append(m.trace[max(0, len(m.trace)+1-traceLength):], point)
	}
}
