package feed

import (
	"encoding/base64"
	"fmt"
)

// Context says what happened around a sample in the last half second, in whole numbers from
// -127 to 127. In JSON it is a string, the base64 of a signed byte for each number, since a
// list would make a frame twice as large.
type Context []float32

// AppendText implements encoding.TextAppender.
func (c Context) AppendText(dst []byte) ([]byte, error) {
	raw := make([]byte, 0, 256) // on the stack
	for _, v := range c {
		raw = append(raw, byte(int8(min(max(v, -127), 127))))
	}
	return base64.StdEncoding.AppendEncode(dst, raw), nil
}

// MarshalText implements encoding.TextMarshaler.
func (c Context) MarshalText() ([]byte, error) { return c.AppendText(nil) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Context) UnmarshalText(text []byte) error {
	raw, err := base64.StdEncoding.AppendDecode(make([]byte, 0, 256), text)
	if err != nil {
		return fmt.Errorf(`"context": %w`, err)
	}
	*c = make(Context, len(raw))
	for i, b := range raw {
		(*c)[i] = float32(int8(b))
	}
	return nil
}
