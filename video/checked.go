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

// errDoubt means that GoCV cannot be trusted with the next frame. It says nothing
// about the file: the direct route will find out.
var errDoubt = errors.New("GoCV may be wrong from here on")

// lookahead is how many frames the scout stays ahead: more than a codec can reorder.
const lookahead = 32

// checked decodes with GoCV, while a scout reads the same packets a little earlier.
// It gives a frame only if the direct route would have given the very same.
type checked struct {
	scout   *container
	capture *capture // nil until the first frame is read
	path    string

	header     func(packet []byte) []byte
	lastHeader []byte
	due        []int64 // the stamps of the frames that the scout has seen and GoCV has not given, in order
	scouted    bool    // to the end
	doubt      bool

	origin, last  int64
	orientation   picture.Orientation
	pixelAspect   float64
	foreignErrors int
	opening       *direct // decodes the first frame, for GoCV's to be compared with
}

// newChecked takes over c, whose codec must be one of sequenceHeaders.
func newChecked(c *container, path string) (*checked, error) {
	opening, err := newDirect(c, false)
	if err != nil {
		return nil, err
	}
	r := &checked{scout: c, path: path, header: sequenceHeaders[c.video.Codec], opening: opening}
	opening.onPacket = func(p packet) bool {
		r.inspect(p)
		return p.Key && !p.Hidden // else the decoder would wait for frames that might come before it
	}
	return r, nil
}

func (r *checked) read(ctx context.Context, into *picture.Frame) error {
	if r.opening != nil {
		return r.readFirst(ctx, into)
	}
	return r.readNext(into)
}

// readFirst decodes the first frame by both routes. That gives its orientation and
// pixel shape wherever they are stated, and catches the builds of OpenCV that convert
// some kinds of picture wrongly.
func (r *checked) readFirst(ctx context.Context, into *picture.Frame) error {
	d := r.opening
	defer func() { d.stopDecoding(); r.opening = nil }()
	if err := d.fill(ctx, 1); err != nil {
		return err
	}
	var want picture.Frame
	if len(d.waiting) == 0 || d.decoder.CrashesOpenCV() || render(&d.converter, d.waiting[0], &want) != nil {
		return errDoubt
	}
	r.origin, r.orientation, r.pixelAspect = d.stamps[0], want.Orientation, want.PixelAspect
	if r.scoutAhead(); r.doubt || len(r.due) == 0 || r.due[0] != r.origin {
		return errDoubt
	}

	var err error
	libav.WithThreads(codecThreads(r.scout.video), func() {
		r.capture, err = newCapture(gocv.VideoCaptureFileWithAPI(r.path, gocv.VideoCaptureFFmpeg))
	})
	if err != nil {
		return errDoubt
	}
	r.foreignErrors = libav.ForeignErrors()
	if r.readNext(into) != nil || !bytes.Equal(into.Pix, want.Pix) {
		return errDoubt
	}
	return nil
}

func (r *checked) readNext(into *picture.Frame) error {
	if r.scoutAhead(); r.doubt {
		return errDoubt
	}
	if len(r.due) == 0 {
		return io.EOF
	}
	stamp, tick := r.due[0], r.scout.video.Tick
	r.due = slices.Delete(r.due, 0, 1)
	if step := float64(stamp-r.last) * tick; r.opening == nil && (step <= tinyStep || step > longStep) {
		return errDoubt
	}
	r.last = stamp
	time := float64(stamp-r.origin) * tick
	if !r.capture.read(into) || libav.ForeignErrors() != r.foreignErrors {
		return errDoubt
	}
	// OpenCV 4.6 has no time for the frames that were in the decoder when the file ended.
	if at := r.capture.position(); math.Abs(at-time) > tinyStep/2 && (at != 0 || !r.scouted) {
		return errDoubt
	}
	into.Time, into.Orientation, into.PixelAspect = time, r.orientation, r.pixelAspect
	return nil
}

func (r *checked) scoutAhead() {
	for len(r.due) < lookahead && !r.scouted && !r.doubt {
		if p, err := r.scout.next(); err == nil {
			r.inspect(p)
		} else {
			r.scouted, r.doubt = true, !errors.Is(err, io.EOF)
		}
	}
	r.doubt = r.doubt || r.scout.damage != ""
}

func (r *checked) inspect(p packet) {
	isFirst := len(r.due) == 0 && r.capture == nil
	if header := r.header(p.Data); len(header) > 0 && !bytes.Equal(header, r.lastHeader) {
		r.lastHeader, r.doubt = bytes.Clone(header), r.doubt || !isFirst
	}
	if p.Stamp == libav.NoStamp || p.NewSetup && !isFirst {
		r.doubt = true
	}
	if !p.Hidden {
		place, _ := slices.BinarySearch(r.due, p.Stamp)
		r.due = slices.Insert(r.due, place, p.Stamp)
	}
}

func (r *checked) close() {
	if r.opening != nil {
		r.opening.stopDecoding()
	}
	if r.capture != nil {
		r.capture.close()
	}
	r.scout.Close()
}
