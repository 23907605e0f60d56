package feed

import "time"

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

	// Path is the file or the address, without its password, of a start message.
	Path string `json:"path"`
	// Texture, in a start message, names the filters behind each Sample's Texture:
	// a name, "@" and a short hash. It is empty if there are none.
	Texture string `json:"texture"`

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

	// Frames is the number of frame messages that came before an end message.
	Frames int    `json:"frames"`
	Status Status `json:"status"`
	Error  string `json:"error"`

	// Missed is set by a Subscriber, and not stored: the number of frames
	// absent just before this message, whether a camera dropped them or they
	// are no longer on the broker.
	Missed int `json:"-"`
}

// Sample is one salient point of a frame.
type Sample struct {
	// X and Y are pixels from the top left of the picture as a player shows it.
	X float32 `json:"x"`
	Y float32 `json:"y"`
	// Saliency is the map's value here, as a share of its peak.
	Saliency float32 `json:"saliency"`
	// Features are the bank's outputs: six for the built-in banks.
	Features []float32 `json:"features"`
	// Channels, on request, are the 24 motion channels: 6 x direction + scale.
	Channels []float32 `json:"channels,omitempty"`
	// Colour, on request, is luminance, red-green and blue-yellow contrast, each
	// at six scales, finest first.
	Colour []float32 `json:"colour,omitempty"`
	// Texture, on request, is the energy of each texture filter.
	Texture []float32 `json:"texture,omitempty"`
}
