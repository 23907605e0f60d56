package video

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"gocv.io/x/gocv"

	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/libav"
)

// errHandOver means that GoCV cannot be trusted with the next frame. It says nothing
// about the file: the libav route will find out.
var errHandOver = errors.New("GoCV may be wrong from here on")

// lookahead is how many frames the demuxer stays ahead: more than a codec can reorder.
const lookahead = 32

// gocvRoute decodes with GoCV, while a demuxer of our own reads the same packets a little earlier.
// It gives a frame only if the libav route would have given the very same.
type gocvRoute struct {
	demuxer *demuxer
	capture *capture // nil until the first frame is read
	path    string
	threads int

	schedule      // of the frames that are demuxed but not yet decoded
	demuxed  bool // to the end of the file
	clock    *clock

	origin, last int64
	orientation  picture.Orientation
	pixelAspect  float64
	opening      *libavRoute // decodes the first frame, for GoCV's to be compared with
}

// newGoCVRoute takes over d, whose codec must be one of sequenceHeaders.
func newGoCVRoute(d *demuxer, path string, threads int) (*gocvRoute, error) {
	opening, err := newLibavRoute(d, 1)
	if err != nil {
		return nil, err
	}
	r := &gocvRoute{demuxer: d, path: path, threads: threads, opening: opening}
	opening.onPacket = func(p packet) bool {
		r.add(d.video.Codec, p)
		return p.Key && !p.Discard // else the decoder would wait for frames that might come before it
	}
	return r, nil
}

func (r *gocvRoute) read(ctx context.Context, into *picture.Frame, pixels bool) error {
	if r.opening != nil {
		return r.readFirst(ctx, into)
	}
	return r.readNext(into, pixels)
}

// readFirst decodes the first frame by both routes. That gives its orientation and
// pixel shape wherever they are stated, and catches the builds of OpenCV that convert
// some kinds of picture wrongly.
func (r *gocvRoute) readFirst(ctx context.Context, into *picture.Frame) error {
	d := r.opening
	defer func() { d.stopDecoding(); r.opening = nil }()
	if err := d.fill(ctx, 1); err != nil {
		return err
	}
	var want picture.Frame
	// OpenCV gives only 8 bits.
	if len(d.waiting) == 0 || d.waiting[0].tainted || d.waiting[0].Depth().Bits > 8 || d.decoder.CrashesOpenCV() ||
		d.renderer.render(d.waiting[0].Frame, &want) != nil {
		return errHandOver
	}
	r.clock, r.origin, r.orientation, r.pixelAspect = d.newClock(), d.stamps[0], want.Orientation, want.PixelAspect
	if r.readAhead(); r.doubt || len(r.due) == 0 || r.due[0] != r.origin {
		return errHandOver
	}

	var err error
	r.capture, _, err = openCapture(r.threads, func() (*gocv.VideoCapture, error) {
		return gocv.VideoCaptureFileWithAPI(r.path, gocv.VideoCaptureFFmpeg)
	})
	if err != nil || r.readNext(into, true) != nil || !bytes.Equal(into.Pix, want.Pix) {
		return errHandOver
	}
	return nil
}

func (r *gocvRoute) readNext(into *picture.Frame, pixels bool) error {
	if r.readAhead(); r.doubt {
		return errHandOver
	}
	if len(r.due) == 0 {
		return io.EOF
	}
	stamp, timeBase := r.due[0], r.demuxer.video.TimeBase
	if step := float64(stamp-r.last) * timeBase; r.opening == nil && (step <= tinyStep || step > longStep) {
		return errHandOver
	}
	r.last = stamp
	if pixels && !r.capture.read(into) || !pixels && !r.capture.skip(into) || r.capture.log.Events().Has(libav.Error) {
		return errHandOver
	}
	// OpenCV 4.6 has no time for the frames that were in the decoder when the file ended.
	if at := r.capture.position(); math.Abs(at-float64(stamp-r.origin)*timeBase) > tinyStep/2 && (at != 0 || !r.demuxed) {
		return errHandOver
	}
	into.Time = r.clock.next(r.due[:min(len(r.due), clockLookahead(r.capture.width, r.capture.height))])
	into.Orientation, into.PixelAspect = r.orientation, r.pixelAspect
	r.due = slices.Delete(r.due, 0, 1)
	return nil
}

func (r *gocvRoute) readAhead() {
	for len(r.due) < lookahead && !r.demuxed && !r.doubt {
		if p, err := r.demuxer.next(); err == nil {
			r.add(r.demuxer.video.Codec, p)
		} else {
			r.demuxed, r.doubt = true, !errors.Is(err, io.EOF)
		}
	}
	r.doubt = r.doubt || r.demuxer.damage != ""
}

func (r *gocvRoute) assumedRate() float64 { return 0 }

func (r *gocvRoute) seek(context.Context, func(int, float64) bool) ([]float64, error) {
	return nil, errHandOver
}

func (r *gocvRoute) close() {
	if r.opening != nil {
		r.opening.stopDecoding()
	}
	if r.capture != nil {
		r.capture.close()
	}
	r.demuxer.Close()
}
