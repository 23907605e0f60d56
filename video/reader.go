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
	// read sets only a frame's Time, Dropped and Break unless it is asked for pixels.
	read(ctx context.Context, into *picture.Frame, pixels bool) error
	seek(ctx context.Context, unwanted func(frame int, time float64) bool) (times []float64, err error)
	// assumedRate is 0 unless the clip says nothing of time. It needs a frame to have been read.
	assumedRate() float64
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

// Open opens a video file, a TIFF stack, a .npy array or a named pipe. Errors do not repeat the path.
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
	return r.startFile(file, path)
}

// startFile reads a regular file from its beginning.
func (r *Reader) startFile(file *os.File, path string) (*Reader, error) {
	if s, err := openStack(file); s != nil || err != nil {
		return r.startStack(s, err)
	}
	return r.start(whole(file), path)
}

func (r *Reader) startStack(s stack, err error) (*Reader, error) {
	if _, isTIFF := s.(*tiffStack); isTIFF && s.count() == 1 {
		s.close()
		err = errStill
	}
	if err != nil {
		return nil, errors.Join(err, r.closer())
	}
	r.route, r.frames, r.rate = &sequence{stack: s, rate: StackRate}, s.count(), StackRate
	return r, nil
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
	file := openRegular(path)
	if file == nil {
		return false
	}
	defer file.Close()
	d, err := openDemuxer(whole(file), "", false)
	if err != nil {
		return false
	}
	defer d.Close()
	return d.Certain && !d.isStill()
}

// openRegular returns nil for what cannot be opened, and for a pipe, whose opening would wait.
func openRegular(path string) *os.File {
	if !isRegular(os.Stat(path)) {
		return nil
	}
	file, _ := os.Open(path)
	return file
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
func (r *Reader) Read(ctx context.Context, into *picture.Frame) error { return r.read(ctx, into, true) }

// Skip is a cheaper Read that need set only the frame's Time, Dropped and Break.
func (r *Reader) Skip(ctx context.Context, into *picture.Frame) error {
	return r.read(ctx, into, false)
}

func (r *Reader) read(ctx context.Context, into *picture.Frame, pixels bool) error {
	if r.err = cmp.Or(r.err, ctx.Err()); r.err != nil {
		return r.err
	}
	if r.err = r.route.read(ctx, into, pixels); errors.Is(r.err, errHandOver) {
		r.err = r.resume(ctx, into, pixels)
	}
	if r.given++; r.err == nil && r.onAssumedRate != nil {
		if rate := r.route.assumedRate(); rate > 0 {
			r.onAssumedRate(rate)
		}
		r.onAssumedRate = nil
	}
	return r.err
}

// Seek passes over most of the first frames, as far as unwanted reports true for their
// numbers and times, and returns their times. It leaves a few of them. Where it can, it
// decodes only from the key frame before. It does nothing once a frame has been read.
// The next Read returns any error.
func (r *Reader) Seek(ctx context.Context, unwanted func(frame int, time float64) bool) (times []float64) {
	if r.err != nil || r.given > 0 || !unwanted(0, 0) {
		return nil
	}
	if times, r.err = r.route.seek(ctx, unwanted); errors.Is(r.err, errHandOver) {
		times, r.err = r.handOver(ctx, unwanted)
	}
	r.given = len(times)
	return times
}

// handOver changes to the libav route, and seeks.
func (r *Reader) handOver(ctx context.Context, unwanted func(frame int, time float64) bool) (times []float64, err error) {
	next, err := r.openRoute(io.NewSectionReader(r.file, 0, r.file.Size()), "")
	if err != nil {
		return nil, err
	}
	r.route.close()
	r.route = next
	return next.seek(ctx, unwanted)
}

// resume reads, by the libav route, the frame that GoCV could not be trusted with.
func (r *Reader) resume(ctx context.Context, into *picture.Frame, pixels bool) error {
	passed, err := r.handOver(ctx, func(frame int, _ float64) bool { return frame < r.given })
	for n := len(passed); err == nil && n <= r.given; n++ {
		err = r.route.read(ctx, into, pixels && n == r.given)
	}
	return err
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
