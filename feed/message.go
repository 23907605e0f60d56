package feed

import (
	"math"
	"time"
)

// SchemaVersion is the version of the message format that this package writes.
const SchemaVersion = 1

// Type says which of a Message's fields are in use.
type Type string

// Every run of a source gives one start, one frame per decoded frame, one end.
const (
	TypeStart Type = "start"
	TypeFrame Type = "frame"
	TypeEnd   Type = "end"
)

// Status says how a source ended.
type Status string

// The ways in which a source ends.
const (
	Complete    Status = "complete"
	Damaged     Status = "damaged" // data was missing; what could be read was published
	Interrupted Status = "interrupted"
	Failed      Status = "failed"
)

// Flag marks a frame that needs care.
type Flag string

// Frames flagged so have no usable predecessor, and so no samples.
const (
	FlagFirst     Flag = "first"
	FlagReconnect Flag = "reconnect"
	FlagDamage    Flag = "damage"
	FlagResize    Flag = "resize"
	FlagCut       Flag = "cut"
	FlagLighting  Flag = "lighting"
)

// These flags leave a frame its samples.
const (
	FlagRepeat Flag = "repeat" // the picture is the same as the last
	FlagGap    Flag = "gap"    // frames were dropped just before this one
)

// Message is one NATS message, or one line of JSON Lines.
type Message struct {
	Schema int    `json:"schema"`
	Type   Type   `json:"type"`
	Source string `json:"source"`
	Run    string `json:"run"`
	// Live is set for cameras, whose messages go to a stream of their own.
	Live bool `json:"live"`
	// Bank and Model are each a name, "@" and a short hash.
	Bank  string `json:"bank"`
	Model string `json:"model"`
	// ContextBank, in that form too, names what made each Sample's Context. It is empty without one.
	ContextBank string `json:"context_bank"`

	// Path is the file or the address, without its password, of a start message.
	Path string `json:"path"`
	// Texture, in a start message, names the filters behind each Sample's Texture:
	// a name, "@" and a short hash. It is empty if there are none.
	Texture string `json:"texture"`
	// HasChannels, in a start message, says that each Sample will have Channels.
	HasChannels bool `json:"has_channels"`

	// Frame counts from 0, dropped frames included.
	Frame int `json:"frame"`
	// Time is media time in seconds from the first frame. It always rises.
	Time float64 `json:"time"`
	// Wall is when a live source decoded the frame.
	Wall time.Time `json:"wall"`
	// Width and Height are those of the picture as a player shows it.
	Width   int      `json:"width"`
	Height  int      `json:"height"`
	Flags   []Flag   `json:"flags"`
	Samples []Sample `json:"samples"`
	// Motion, Background and Regions describe the whole frame. They are absent from a
	// frame without a usable predecessor, with the paper's model, and in what version
	// 0.1.0 stored.
	Motion     *Motion     `json:"motion"`
	Background *Background `json:"background"`
	Regions    Regions     `json:"regions"`

	// Frames is the number of frame messages that came before an end message.
	Frames int    `json:"frames"`
	Status Status `json:"status"`
	Error  string `json:"error"`

	// Missed is set by a Subscriber, and not stored: the number of frames
	// absent just before this message, whether a camera dropped them or they
	// are no longer on the broker.
	Missed int `json:"-"`
}

// Motion says how much of an area moved, and which way. It is measured at every cell of
// the grid that is not under a mask, a bar or an overlay, and not at the samples alone.
type Motion struct {
	// Speed is the mean of the cells' speeds, in pixels a second.
	Speed float32 `json:"speed"`
	// VX and VY are their mean velocity, in pixels a second rightward and downward.
	VX float32 `json:"vx"`
	VY float32 `json:"vy"`
	// Moving is the share of the area, from 0 to 1, that moves against the background
	// by more than noise explains.
	Moving float32 `json:"moving"`
}

// Against returns the motion relative to a background. Speeds do not subtract as velocities
// do, so its Speed is the least that the two allow, and is exact for a still background.
func (m Motion) Against(b Background) Motion {
	length := func(x, y float32) float32 { return float32(math.Hypot(float64(x), float64(y))) }
	m.VX, m.VY = m.VX-b.VX, m.VY-b.VY
	m.Speed = max(length(m.VX, m.VY), m.Speed-length(b.VX, b.VY))
	return m
}

// Background says how the scene behind the moving things moves in the picture.
type Background struct {
	// VX and VY are its velocity at the centre, in pixels a second rightward and downward.
	VX float32 `json:"vx"`
	VY float32 `json:"vy"`
	// Zoom is the logarithm of its growth in a second.
	Zoom float32 `json:"zoom"`
	// Roll is how fast it turns, in degrees a second anticlockwise.
	Roll float32 `json:"roll"`
}

// Region is the motion in one named part of the picture.
type Region struct {
	Name string
	Motion
}

// Regions are in the order in which they were configured. In JSON they are an object,
// keyed by name.
type Regions []Region

// Sample is one salient point of a frame.
type Sample struct {
	// X and Y are pixels from the top left of the picture as a player shows it.
	X float32 `json:"x"`
	Y float32 `json:"y"`
	// Saliency is the map's value here, as a share of its peak.
	Saliency float32 `json:"saliency"`
	// VX and VY are the velocity here, in pixels a second rightward and downward, whatever
	// the bank. They are measured only in a frame that has a Motion.
	VX float32 `json:"vx"`
	VY float32 `json:"vy"`
	// Features are the bank's outputs: six for the built-in banks.
	Features []float32 `json:"features"`
	// Channels, on request, are the 24 motion channels: 6 x direction + scale.
	Channels []float32 `json:"channels,omitempty"`
	// Colour, on request, is luminance, red-green and blue-yellow contrast, each
	// at six scales, finest first.
	Colour []float32 `json:"colour,omitempty"`
	// Texture, on request, is the energy of each texture filter.
	Texture []float32 `json:"texture,omitempty"`
	// Context, on request, is what happened around the point in the last half second.
	Context Context `json:"context,omitempty"`
}
