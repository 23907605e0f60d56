package video

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"

	"github.com/kinesix/kinesix/internal/file/npy"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/tiff"
)

// StackRate is the frames a second of a TIFF stack or a .npy array, which state none.
const StackRate = 30

var errStill = errors.New("not a video: it is a still picture (for numbered pictures, use --sequence)")

// stack is a file of pictures with no times.
type stack interface {
	// next sets all of a frame but its time, or passes over one if the frame is nil. It
	// ends with io.EOF. After any other error, the picture that follows may still be read.
	next(ctx context.Context, r *renderer, into *picture.Frame) error
	// count is a hint of the number of pictures.
	count() int
	close()
}

func isArray(head []byte) bool { return bytes.HasPrefix(head, []byte(npy.Magic)) }

// openStack returns nil, and no error, for a file that is neither a TIFF nor a .npy array.
func openStack(file *os.File) (stack, error) {
	head, _ := bufio.NewReaderSize(whole(file), 16).Peek(len(npy.Magic))
	switch {
	case isArray(head):
		return openArray(whole(file))
	case tiff.Is(head):
		return openTIFF(file)
	}
	return nil, nil
}

// IsStack reports whether a file is a TIFF or a .npy array with several pictures.
func IsStack(path string) bool {
	file := openRegular(path)
	if file == nil {
		return false
	}
	defer file.Close()
	s, err := openStack(file)
	if s == nil || err != nil {
		return errors.Is(err, errHyperstack) // so that it is refused aloud
	}
	defer s.close()
	return s.count() > 1
}

// rawPicture is a picture as an array of numbers.
type rawPicture struct {
	width, height int
	// channels is 1 for grey or 3 for red, green and blue, and one more with alpha.
	channels int
	element  npy.Element
}

func (p rawPicture) size() int { return p.width * p.height * p.channels * p.element.Size }

// renderRaw may change raw.
func (r *renderer) renderRaw(p rawPicture, raw []byte, into *picture.Frame) {
	into.Reset(p.width, p.height)
	channels := p.channels
	if channels%2 == 0 {
		channels--
		raw = dropAlpha(raw, channels*p.element.Size, p.channels*p.element.Size)
	}
	switch {
	case p.element.Kind == 'b':
		for i := range raw {
			raw[i] = -min(raw[i], 1)
		}
		fallthrough
	case p.element.Kind == 'u' && p.element.Size == 1:
		setPix(into, raw, channels)
	default:
		p.element.Decode(r.buffer(p.width*p.height*channels), raw)
		r.expose(into, channels)
	}
}

// dropAlpha keeps the first bytes of each pixel.
func dropAlpha(raw []byte, keep, pixel int) []byte {
	n := 0
	for at := 0; at < len(raw); at += pixel {
		n += copy(raw[n:n+keep], raw[at:])
	}
	return raw[:n]
}
