package video

import (
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"

	"gocv.io/x/gocv"

	"github.com/kinesix/kinesix/internal/file/patherr"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/libav"
)

// Writer encodes pictures as H.264 at a constant rate.
type Writer struct {
	encoder *gocv.VideoWriter
	log     libav.Log
	path    string
	frames  int
	size    image.Point
	bgr     picture.Frame
}

// Create starts a clip of the given size. The path must end in .mp4. H.264 needs
// even sides, so an odd last row or column is left out.
func Create(path string, width, height int, framesPerSecond float64) (*Writer, error) {
	silence()
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// OpenCV would not say why a file cannot be written.
	if err := os.WriteFile(path, nil, 0o666); err != nil {
		return nil, patherr.Cause(err)
	}
	w := &Writer{path: path, size: image.Pt(width, height)}
	w.log = libav.OpenWithLog(newSettings(nil).threadsOf(&libav.Stream{Width: width, Height: height}), func() {
		w.encoder, err = gocv.VideoWriterFileWithAPI(path, gocv.VideoCaptureFFmpeg, "avc1", framesPerSecond, width, height, true)
	})
	if err != nil {
		w.log.Close()
		return nil, err
	}
	if !w.encoder.IsOpened() {
		return nil, errors.Join(fmt.Errorf("OpenCV cannot write %dx%d H.264 to it", width, height), w.Close())
	}
	return w, nil
}

// Write adds a picture of the clip's size.
func (w *Writer) Write(img *image.RGBA) error {
	if size := img.Rect.Size(); size != w.size {
		return fmt.Errorf("a picture of %v does not fit a clip of %v", size, w.size)
	}
	w.bgr.SetImage(img)
	mat, err := gocv.NewMatFromBytes(w.size.Y, w.size.X, gocv.MatTypeCV8UC3, w.bgr.Pix)
	if err != nil {
		return err
	}
	defer mat.Close()
	w.frames++
	w.log.During(func() { err = w.encoder.Write(mat) })
	return err
}

// Close finishes the clip, and checks that all of it was written: OpenCV says
// nothing of a full disk.
func (w *Writer) Close() (err error) {
	w.log.During(func() { err = w.encoder.Close() })
	if w.log.Close(); err != nil || w.frames == 0 {
		return err
	}
	file, err := os.Open(w.path)
	if err != nil {
		return patherr.Cause(err)
	}
	defer file.Close()
	if c, err := openDemuxer(whole(file), plainName(w.path), false); err == nil {
		defer c.Close()
		if c.video.Frames == w.frames {
			return nil
		}
	}
	return errors.New("the clip was not written in full; the disk may be full")
}
