package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/libav"
)

// window is how many decoded pictures wait their turn, so that the clock sees the
// stamps that follow each.
const window = 8

// These decoders return their errors, in order, from any number of threads. The
// others conceal errors, and say where only when they run on one.
var threadedCodecs = []string{"vp9", "av1", "prores", "dnxhd", "ffv1"}

// libavRoute decodes with libavcodec, which knows each picture's size, time and health.
type libavRoute struct {
	*demuxer
	decoder   *libav.Decoder
	converter libav.Converter
	clock     *clock

	waiting []decoded
	stamps  []int64 // of the waiting pictures
	drained bool
	given   int
	matrix  [4]float64

	// Errors spread from picture to picture until a key frame that came after them.
	tainted, keySent bool
	// onPacket, if set, sees each packet, and says whether to stop after it.
	onPacket func(packet) (last bool)
}

type decoded struct {
	libav.Frame
	tainted bool
}

// newLibavRoute takes over c, and closes it on failure.
func newLibavRoute(c *demuxer, threads int) (*libavRoute, error) {
	if !slices.Contains(threadedCodecs, c.video.Codec) {
		threads = 1
	}
	decoder, err := c.NewDecoder(c.video, threads)
	if err != nil {
		c.Close()
		return nil, err
	}
	return &libavRoute{demuxer: c, decoder: decoder}, nil
}

// read decodes the next frame. With a nil frame it passes over one.
func (d *libavRoute) read(ctx context.Context, into *picture.Frame) error {
	if err := d.fill(ctx, window); err != nil {
		return err
	}
	if len(d.waiting) == 0 {
		return d.ending()
	}
	if d.given == 0 {
		if d.isStill() && len(d.waiting) == 1 {
			return errors.New("not a video: it is a still picture (for numbered pictures, use --sequence)")
		}
		d.clock = newClock(d.video.TimeBase, d.rate(), d.Discontinuous())
	}
	next, time := d.waiting[0], d.clock.next(d.stamps)
	d.waiting, d.stamps = slices.Delete(d.waiting, 0, 1), slices.Delete(d.stamps, 0, 1)
	d.given++
	defer next.Free()
	if into == nil {
		return nil
	}
	err := render(&d.converter, next, into)
	into.Time = time
	return err
}

// rate prefers the bitstream's word where there is no container to have one.
func (d *libavRoute) rate() float64 {
	if d.isBare() {
		return cmp.Or(d.decoder.Rate(), d.video.Rate)
	}
	return cmp.Or(d.video.Rate, d.decoder.Rate())
}

// fill decodes until n pictures are waiting or the stream has ended.
func (d *libavRoute) fill(ctx context.Context, n int) error {
	for len(d.waiting) < n && !d.drained {
		p, err := d.decoder.ReceiveFrame()
		// Frame numbers skip in some healthy streams, so they count only where there is no
		// container to show a loss.
		if events := d.decoder.Events(); events.Has(libav.Loss) || events.Has(libav.FrameGap) && d.isBare() && len(d.waiting) > 0 {
			d.taint()
		}
		switch {
		case err == nil:
			d.accept(p)
		case errors.Is(err, io.EOF):
			d.drained = true
		case errors.Is(err, libav.ErrAgain):
			if err := cmp.Or(ctx.Err(), d.feed()); err != nil {
				return err
			}
		default:
			d.taint()
		}
	}
	return nil
}

func (d *libavRoute) feed() error {
	p, err := d.next()
	if errors.Is(err, io.EOF) {
		d.decoder.Drain()
		return nil
	} else if err != nil {
		return err
	}
	if p.afterLoss {
		d.taint()
	}
	d.keySent = d.keySent || p.Key && !p.Corrupt
	if !d.decoder.SendPacket() {
		d.taint()
	}
	if d.onPacket != nil && d.onPacket(p) {
		d.decoder.Drain()
	}
	return nil
}

func (d *libavRoute) taint() {
	d.tainted, d.keySent = true, false
	d.markDamaged("some pictures are corrupt")
}

func (d *libavRoute) accept(p libav.Frame) {
	if p.Concealed && !d.tainted {
		d.taint()
	}
	// A matrix in the bitstream comes once, and lasts.
	d.matrix = cmp.Or(p.Matrix, d.matrix)
	p.Matrix = d.matrix
	d.waiting, d.stamps = append(d.waiting, decoded{p, d.tainted}), append(d.stamps, p.Timestamp)
	if p.Key && d.keySent && !p.Concealed {
		d.tainted = false
	}
}

func (d *libavRoute) ending() error {
	switch {
	case d.given == 0 && (!d.Certain || d.isStill()):
		return errors.New("not a video: no picture in it can be decoded")
	case d.given == 0:
		return fmt.Errorf("no frame can be decoded: %s", cmp.Or(d.damage, "the video stream is empty"))
	case d.damage != "":
		return fmt.Errorf("%w: %s", picture.ErrDamaged, d.damage)
	}
	return io.EOF
}

// stopDecoding leaves only the demuxer open.
func (d *libavRoute) stopDecoding() {
	for _, p := range d.waiting {
		p.Free()
	}
	d.decoder.Close()
	d.converter.Close()
}

func (d *libavRoute) close() {
	d.stopDecoding()
	d.Close()
}

// render sets all of a frame but its time.
func render(converter *libav.Converter, p decoded, into *picture.Frame) error {
	if err := picture.CheckSize(p.Width, p.Height); err != nil {
		return err
	}
	into.Reset(p.Width, p.Height)
	into.Orientation, into.PixelAspect = orientation(p.Matrix), p.PixelAspect
	if p.tainted {
		into.Break = picture.Damaged
	}
	return converter.Convert(p.Frame, into.Pix)
}

// orientation rounds a display matrix to the nearest of the eight orientations.
func orientation(matrix [4]float64) (o picture.Orientation) {
	across, down := matrix[0], matrix[3]
	if math.Abs(matrix[1]) > math.Abs(matrix[0]) {
		o, across, down = picture.Transpose, matrix[2], matrix[1]
	}
	if across < 0 {
		o |= picture.FlipX
	}
	if down < 0 {
		o |= picture.FlipY
	}
	return o
}
