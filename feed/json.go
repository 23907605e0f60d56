package feed

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/goccy/go-json"
	"github.com/goccy/go-json/jsontext"
)

// ErrNewerSchema is wrapped by Decode's error for a message that a later version
// of Kinesix wrote.
var ErrNewerSchema = errors.New("written by a newer Kinesix; upgrade to read it")

// Decode reads one message and checks that it is one. It keeps nothing of data.
func Decode(data []byte) (*Message, error) {
	m := new(Message)
	err := json.Unmarshal(data, m)
	switch {
	case m.Schema > SchemaVersion: // Its fields may well have other types.
		return nil, fmt.Errorf("message of schema %d: %w", m.Schema, ErrNewerSchema)
	case err == nil:
		err = m.check()
	}
	if err != nil {
		return nil, fmt.Errorf("not a Kinesix message: %w", err)
	}
	return m, nil
}

func (m *Message) check() error {
	switch {
	case m.Schema < 1:
		return errors.New(`no "schema"`)
	case m.Type != TypeStart && m.Type != TypeFrame && m.Type != TypeEnd:
		return fmt.Errorf(`"type" is %.40q, not start, frame or end`, m.Type)
	case m.Source == "":
		return errors.New(`no "source"`)
	case m.Frame < 0 || m.Frames < 0:
		return errors.New("a negative frame number")
	}
	return nil
}

// MarshalJSON gives what AppendJSON does.
func (m Message) MarshalJSON() ([]byte, error) { return m.AppendJSON(nil), nil }

// AppendJSON appends the message as one line of JSON, without a line break, and
// with only the fields of its type. It allocates nothing if dst has room.
// Numbers read back exactly; NaN and infinity, which JSON lacks, become null.
func (m *Message) AppendJSON(dst []byte) []byte {
	dst = appendInt(dst, `{"schema":`, SchemaVersion)
	dst = appendString(dst, `,"type":`, string(m.Type))
	dst = appendString(dst, `,"source":`, m.Source)
	dst = appendString(dst, `,"run":`, m.Run)
	if m.Live {
		dst = append(dst, `,"live":true`...)
	}
	switch m.Type {
	case TypeStart:
		dst = appendString(dst, `,"path":`, m.Path)
		if m.HasChannels {
			dst = append(dst, `,"has_channels":true`...)
		}
		if m.Texture != "" {
			dst = appendString(dst, `,"texture":`, m.Texture)
		}
	case TypeFrame:
		dst = appendInt(dst, `,"frame":`, m.Frame)
		dst = appendFloat(append(dst, `,"time":`...), m.Time, 64)
		dst = appendInt(dst, `,"width":`, m.Width)
		dst = appendInt(dst, `,"height":`, m.Height)
	case TypeEnd:
		dst = appendInt(dst, `,"frames":`, m.Frames)
		dst = appendString(dst, `,"status":`, string(m.Status))
		if m.Error != "" {
			dst = appendString(dst, `,"error":`, m.Error)
		}
	}
	if m.Live && !m.Wall.IsZero() {
		dst = append(m.Wall.UTC().AppendFormat(append(dst, `,"wall":"`...), time.RFC3339Nano), '"')
	}
	dst = appendString(dst, `,"bank":`, m.Bank)
	dst = appendString(dst, `,"model":`, m.Model)
	if m.ContextBank != "" {
		dst = appendString(dst, `,"context_bank":`, m.ContextBank)
	}
	if m.Type == TypeFrame {
		dst = append(dst, `,"flags":[`...)
		for i, flag := range m.Flags {
			dst = appendString(appendComma(dst, i), "", string(flag))
		}
		dst = append(m.appendWholeFrame(append(dst, ']')), `,"samples":[`...)
		for i := range m.Samples {
			dst = m.Samples[i].appendJSON(appendComma(dst, i), m.Motion != nil)
		}
		dst = append(dst, ']')
	}
	return append(dst, '}')
}

func (m *Message) appendWholeFrame(dst []byte) []byte {
	if m.Motion != nil {
		dst = m.Motion.appendJSON(append(dst, `,"motion":`...))
	}
	if b := m.Background; b != nil {
		dst = appendVelocity(append(dst, `,"background":{`...), b.VX, b.VY)
		dst = appendFloat32(dst, `,"zoom":`, b.Zoom)
		dst = append(appendFloat32(dst, `,"roll":`, b.Roll), '}')
	}
	if len(m.Regions) > 0 {
		dst = m.Regions.appendJSON(append(dst, `,"regions":`...))
	}
	return dst
}

func (m *Motion) appendJSON(dst []byte) []byte {
	if *m == (Motion{}) { // as most of a fixed camera's regions are
		return append(dst, `{"speed":0,"vx":0,"vy":0,"moving":0}`...)
	}
	dst = appendFloat32(dst, `{"speed":`, m.Speed)
	dst = appendVelocity(append(dst, ','), m.VX, m.VY)
	return append(appendFloat32(dst, `,"moving":`, m.Moving), '}')
}

func (r Regions) appendJSON(dst []byte) []byte {
	dst = append(dst, '{')
	for i := range r {
		dst = appendString(appendComma(dst, i), "", r[i].Name)
		dst = r[i].appendJSON(append(dst, ':'))
	}
	return append(dst, '}')
}

// MarshalJSON gives an object with the regions in order.
func (r Regions) MarshalJSON() ([]byte, error) { return r.appendJSON(nil), nil }

// UnmarshalJSON reads such an object, keeping its order.
func (r *Regions) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	opening, err := decoder.Token()
	if err != nil || opening == nil {
		return err
	}
	if opening != json.Delim('{') {
		return errors.New(`"regions" is not an object`)
	}
	for *r = nil; decoder.More(); {
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		region := Region{Name: fmt.Sprint(name)}
		if err := decoder.Decode(&region.Motion); err != nil {
			return err
		}
		*r = append(*r, region)
	}
	return nil
}

func (s *Sample) appendJSON(dst []byte, withVelocity bool) []byte {
	dst = appendFloat32(dst, `{"x":`, s.X)
	dst = appendFloat32(dst, `,"y":`, s.Y)
	dst = appendFloat32(dst, `,"saliency":`, s.Saliency)
	if withVelocity {
		dst = appendVelocity(append(dst, ','), s.VX, s.VY)
	}
	dst = appendFloats(dst, `,"features":[`, s.Features)
	if len(s.Channels) > 0 {
		dst = appendFloats(dst, `,"channels":[`, s.Channels)
	}
	if len(s.Colour) > 0 {
		dst = appendFloats(dst, `,"colour":[`, s.Colour)
	}
	if len(s.Texture) > 0 {
		dst = appendFloats(dst, `,"texture":[`, s.Texture)
	}
	if len(s.Context) > 0 {
		dst, _ = s.Context.AppendText(append(dst, `,"context":"`...)) // it never fails
		dst = append(dst, '"')
	}
	return append(dst, '}')
}

func appendComma(dst []byte, index int) []byte {
	if index == 0 {
		return dst
	}
	return append(dst, ',')
}

func appendInt(dst []byte, key string, n int) []byte {
	return strconv.AppendInt(append(dst, key...), int64(n), 10)
}

func appendString(dst []byte, key, s string) []byte {
	// The error only reports invalid UTF-8, which has been replaced by U+FFFD.
	dst, _ = jsontext.AppendQuote(append(dst, key...), s)
	return dst
}

func appendFloats(dst []byte, opening string, values []float32) []byte {
	dst = append(dst, opening...)
	for i, v := range values {
		dst = appendFloat(appendComma(dst, i), float64(v), 32)
	}
	return append(dst, ']')
}

func appendVelocity(dst []byte, vx, vy float32) []byte {
	return appendFloat32(appendFloat32(dst, `"vx":`, vx), `,"vy":`, vy)
}

func appendFloat32(dst []byte, key string, v float32) []byte {
	if v == 0 {
		return append(append(dst, key...), '0')
	}
	return appendFloat(append(dst, key...), float64(v), 32)
}

func appendFloat(dst []byte, v float64, bits int) []byte {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return append(dst, "null"...)
	}
	return jsontext.AppendFloat(dst, v, bits)
}
