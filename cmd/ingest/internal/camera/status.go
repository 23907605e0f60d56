package camera

import "time"

// State is how a camera is doing.
type State string

// The states. In all but the last, the supervisor keeps trying.
const (
	Connecting State = "connecting" // for the first time
	Live       State = "live"
	Still      State = "still"      // frames come, but the picture has stopped changing
	Behind     State = "behind"     // frames come late, or many are dropped
	Damaged    State = "damaged"    // frames come, but nearly all are corrupt
	NotStored  State = "not_stored" // frames come, but the broker is not storing them
	Silent     State = "silent"     // it is connected, but frames have just stopped
	Stalled    State = "stalled"    // it was silent for too long, and is reconnecting
	Down       State = "down"
	Stopped    State = "stopped"
)

// States lists every State.
var States = []State{Connecting, Live, Still, Behind, Damaged, NotStored, Silent, Stalled, Down, Stopped}

// Up reports whether sound frames are coming in time, and are being stored.
func (s State) Up() bool { return s == Live || s == Still }

// Status is a camera's health at one moment. It holds no secret.
type Status struct {
	Name    string    `json:"name"`
	Source  string    `json:"source"`
	Run     string    `json:"run"`
	Address string    `json:"address"`
	Bank    string    `json:"bank"`
	State   State     `json:"state"`
	Since   time.Time `json:"since"`
	// Error says why the camera is not up.
	Error string `json:"error,omitempty"`

	Width  int `json:"width"`
	Height int `json:"height"`
	// FPS is how many frames came in each of the last seconds, by this machine's clock.
	FPS        float64 `json:"fps"`
	Frames     int     `json:"frames"`
	Dropped    int     `json:"dropped"`
	Reconnects int     `json:"reconnects"`
	// Lag is how many seconds late the last frame was, when it was written.
	Lag float64 `json:"lag"`
	// Age is the seconds since the last frame or, before any, since the start.
	Age float64 `json:"age"`
}

// Status returns the camera's health now.
func (c *Camera) Status() Status { return c.monitor.snapshot() }
