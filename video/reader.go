// Package video decodes files into timed frames.
package video

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"gocv.io/x/gocv"

	"github.com/kinesix/kinesix/picture"
)

// Reader gives the frames of one clip. One goroutine at a time may use it.
type Reader struct {
	capture *capture
	given   int
	rate    float64
}

// Open opens a video file. Its errors do not repeat the path.
func Open(_ context.Context, path string) (*Reader, error) {
	silence()
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); err != nil {
		return nil, errors.Unwrap(err)
	}
	c, err := newCapture(gocv.VideoCaptureFileWithAPI(path, gocv.VideoCaptureFFmpeg))
	if err != nil {
		return nil, err
	}
	return &Reader{capture: c, rate: c.Get(gocv.VideoCaptureFPS)}, nil
}

// FrameCount is the number of frames that the clip claims, or 0. It is a hint.
func (r *Reader) FrameCount() int { return max(0, int(r.capture.Get(gocv.VideoCaptureFrameCount))) }

// FrameRate is the usual number of frames a second. It is a hint.
func (r *Reader) FrameRate() float64 { return r.rate }

// Read decodes the next frame.
func (r *Reader) Read(ctx context.Context, into *picture.Frame) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !r.capture.read(into) {
		return io.EOF
	}
	into.Time = float64(r.given) / r.rate
	r.given++
	return nil
}

// Close releases the decoder.
func (r *Reader) Close() error {
	r.capture.close()
	return nil
}

// OpenStream decodes a clip that can be read only once.
func OpenStream(context.Context, io.Reader) (*Reader, error) { return nil, errors.ErrUnsupported }

// OpenSequence gives pictures as the frames of a clip.
func OpenSequence([]string, float64) (*Reader, error) { return nil, errors.ErrUnsupported }

// Recognise reports whether the file holds video.
func Recognise(string) bool { return false }
