package video

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/kinesix/kinesix/internal/file/patherr"
	"github.com/kinesix/kinesix/picture"
)

// route is one way to decode a clip.
type route interface {
	read(ctx context.Context, into *picture.Frame) error
	close()
}

// Reader gives the frames of one clip. One goroutine at a time may use it.
type Reader struct {
	settings
	route  route
	file   *io.SectionReader // to start again from, at a hand-over
	name   string
	closer func() error // of the input

	frames int
	rate   float64
	given  int
	err    error
}

// Open opens a video file or a named pipe. Errors do not repeat the path.
func Open(ctx context.Context, path string, options ...Option) (*Reader, error) {
	// OpenCV would take some relative names for a camera, a protocol or a pipeline.
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, patherr.Cause(err)
	case info.IsDir():
		return nil, errors.New("not a video: it is a folder")
	case !info.Mode().IsRegular():
		return openStream(ctx, func() (io.ReadCloser, error) { return os.Open(path) }, options)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, patherr.Cause(err)
	}
	r := &Reader{settings: newSettings(options), file: io.NewSectionReader(file, 0, info.Size()), name: plainName(path), closer: file.Close}
	return r.start(r.file, path)
}

func closeNothing() error { return nil }

// plainName keeps only the extension, so that FFmpeg sees no pattern in the name.
func plainName(path string) string { return "clip" + filepath.Ext(path) }

// start chooses the route. Only an input with a path can be given to GoCV.
func (r *Reader) start(input io.Reader, path string) (_ *Reader, err error) {
	if r.route, err = r.openRoute(input, path); err != nil {
		return nil, errors.Join(err, r.closer())
	}
	return r, nil
}

func (r *Reader) openRoute(input io.Reader, path string) (route, error) {
	d, err := openDemuxer(input, r.name, false)
	if err != nil {
		return nil, patherr.Cause(err)
	}
	r.frames, r.rate = d.video.Frames, d.video.Rate
	// OpenCV always takes the first stream with pictures.
	if path != "" && sequenceHeaders[d.video.Codec] != nil && d.video.First && !d.isStill() {
		return newGoCVRoute(d, path, r.threadsOf(d.video))
	}
	return newLibavRoute(d, r.threadsOf(d.video))
}

// Recognise reports whether a file, whatever its name, surely holds video.
func Recognise(path string) bool {
	if !isRegular(os.Stat(path)) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	c, err := openDemuxer(whole(file), "", false)
	if err != nil {
		return false
	}
	defer c.Close()
	return c.Certain && !c.isStill()
}

func isRegular(info os.FileInfo, err error) bool { return err == nil && info.Mode().IsRegular() }

// whole gives random access to a regular file.
func whole(file *os.File) *io.SectionReader {
	size, _ := file.Seek(0, io.SeekEnd)
	return io.NewSectionReader(file, 0, size)
}

// FrameCount is the number of frames that the clip claims, or 0. It is only a hint:
// healthy files get it wrong.
func (r *Reader) FrameCount() int { return r.frames }

// FrameRate is the usual number of frames a second. It is only a hint: go by each
// frame's time.
func (r *Reader) FrameRate() float64 { return cmp.Or(r.rate, defaultRate) }

// Read decodes the next frame into the caller's. It ends with io.EOF or, if data
// was missing, an error that wraps [picture.ErrDamaged].
func (r *Reader) Read(ctx context.Context, into *picture.Frame) error {
	if r.err = cmp.Or(r.err, ctx.Err()); r.err != nil {
		return r.err
	}
	r.err = r.route.read(ctx, into)
	if errors.Is(r.err, errHandOver) {
		r.err = r.handOver(ctx, into)
	}
	r.given++
	return r.err
}

// handOver goes on by the libav route. It decodes from the start, since seeking is
// not exact.
func (r *Reader) handOver(ctx context.Context, into *picture.Frame) error {
	d, err := r.openRoute(io.NewSectionReader(r.file, 0, r.file.Size()), "")
	if err != nil {
		return err
	}
	r.route.close()
	r.route = d
	for range r.given {
		if err := d.read(ctx, nil); err != nil {
			return err
		}
	}
	return d.read(ctx, into)
}

// Close releases the decoder and the file.
func (r *Reader) Close() error {
	if r.route == nil {
		return nil
	}
	r.route.close()
	r.route, r.err = nil, os.ErrClosed
	return r.closer()
}
