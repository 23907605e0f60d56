package video

import (
	"fmt"
	"image"
	"os"

	"github.com/kinesix/kinesix/video/internal/libav"
)

// Writer encodes pictures as H.264 in MP4, at a constant rate.
type Writer struct {
	encoder *libav.Encoder
	size    image.Point
}

// Create starts a clip of the given size. H.264 needs even sides, so an odd last row or
// column is left out.
func Create(path string, width, height int, framesPerSecond float64) (*Writer, error) {
	return create(path, width, height, framesPerSecond, false)
}

// CreateDraft is Create at half the cost, for a rougher picture.
func CreateDraft(path string, width, height int, framesPerSecond float64) (*Writer, error) {
	return create(path, width, height, framesPerSecond, true)
}

func create(path string, width, height int, rate float64, draft bool) (*Writer, error) {
	threads := newSettings(nil).threadsOf(&libav.Stream{Width: width, Height: height})
	encoder, err := libav.NewEncoder(path, width&^1, height&^1, rate, min(threads, 2), draft)
	if err != nil {
		return nil, fmt.Errorf("cannot write %dx%d H.264: %w", width, height, err)
	}
	return &Writer{encoder: encoder, size: image.Pt(width, height)}, nil
}

// Write adds a picture of the clip's size.
func (w *Writer) Write(img *image.RGBA) error {
	switch size := img.Rect.Size(); {
	case w.encoder == nil:
		return os.ErrClosed
	case size != w.size:
		return fmt.Errorf("a picture of %v does not fit a clip of %v", size, w.size)
	}
	return w.encoder.Write(img)
}

// Close finishes the clip.
func (w *Writer) Close() error {
	if w.encoder == nil {
		return nil
	}
	defer func() { w.encoder = nil }()
	return w.encoder.Close()
}
