package picture

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// The limits on a frame's size. 8K video has 33 megapixels.
const (
	MaxSide   = 16384      // pixels, as stored or as shown
	MaxPixels = 64_000_000 // as stored or as shown
)

// ErrDamaged is wrapped by the error that takes the place of io.EOF at the end of a
// source that gave what it could but had data missing.
var ErrDamaged = errors.New("damaged")

// Frame is one timed picture. Its owner reuses it: a decoder calls Reset and
// fills it in.
type Frame struct {
	// Pix holds Height rows of Width pixels, each blue, green, red, unpadded.
	Pix           []byte
	Width, Height int
	// Luminance is empty unless the source has more than 8 bits. Then it holds a value for
	// each pixel, from which motion is measured in place of Pix. Values lie between about
	// 0 and 1 and are not clipped. The source keeps their scale steady from frame to frame.
	Luminance []float32

	// Orientation turns the stored pixels upright.
	Orientation Orientation
	// PixelAspect is a stored pixel's width over its height. Zero means square.
	PixelAspect float64

	// Time is media time in seconds from the first frame. It always rises.
	Time float64
	// Wall is when a live source decoded the frame. It is zero for files.
	Wall time.Time
	// Dropped counts the frames lost just before this one.
	Dropped int
	// Break says that the frame does not continue from the one before, as after
	// a reconnect or a damaged stretch, so no motion is measured across the two.
	Break Break
	// Discard is set by a live source on a frame that came too late, or at an uncertain
	// time. It is counted as dropped, and no motion is measured to or from it.
	Discard bool
}

// Break is the reason why a frame has no usable predecessor.
type Break uint8

// The reasons that only a source can know.
const (
	NoBreak Break = iota
	Reconnected
	Damaged
)

// Reset clears f and sizes Pix for width x height pixels, keeping its memory.
func (f *Frame) Reset(width, height int) {
	n := 3 * width * height
	*f = Frame{Pix: slices.Grow(f.Pix[:0], n)[:n], Luminance: f.Luminance[:0], Width: width, Height: height}
}

// Size returns the size of the picture as a player shows it.
func (f *Frame) Size() (width, height int) {
	width, height = f.Width, f.Height
	if f.PixelAspect > 0 {
		width = max(1, int(math.Round(float64(width)*f.PixelAspect)))
	}
	if f.Orientation&Transpose != 0 {
		return height, width
	}
	return width, height
}

// Validate reports why f cannot be analysed, if it cannot.
func (f *Frame) Validate() error {
	width, height := f.Size()
	if err := CheckSize(f.Width, f.Height); err != nil {
		return err
	}
	if err := CheckSize(width, height); err != nil {
		return err
	}
	if want := 3 * f.Width * f.Height; len(f.Pix) != want {
		return fmt.Errorf("a %dx%d frame needs %d bytes, not %d", f.Width, f.Height, want, len(f.Pix))
	}
	if n := len(f.Luminance); n != 0 && n != f.Width*f.Height {
		return fmt.Errorf("a %dx%d frame cannot have %d values of luminance", f.Width, f.Height, n)
	}
	return nil
}

// CheckSize refuses an empty picture and one past the limits.
func CheckSize(width, height int) error {
	if min(width, height) < 1 || max(width, height) > MaxSide {
		return fmt.Errorf("the picture is %dx%d; each side must be 1 to %d pixels", width, height, MaxSide)
	}
	if width*height > MaxPixels {
		return fmt.Errorf("the picture is %dx%d, which is more than %d megapixels", width, height, MaxPixels/1_000_000)
	}
	return nil
}
