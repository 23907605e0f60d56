package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/libav"
)

// libavRoute decodes with libavcodec, which knows each picture's size, time and health.
type libavRoute struct {
	*demuxer
	decoder  *libav.Decoder
	renderer renderer
	clock    *clock
	health   health

	held    []packet // that seek has read, and that the decoder gets first
	waiting []decoded
	stamps  []int64 // of the waiting pictures
	drained bool
	given   int
	matrix  [4]float64

	// After a seek, skipped has the timestamps of the frames before the key frame at entry.
	skipped []int64
	entry   int64
	passed  []float64 // the times of all the frames that it has passed over

	// onPacket, if set, sees each packet, and says whether to stop after it.
	onPacket func(packet) (last bool)
}

type decoded struct {
	libav.Frame
	tainted bool
}

// newLibavRoute takes over the demuxer, and closes it on failure.
func newLibavRoute(demuxer *demuxer, threads int) (*libavRoute, error) {
	decoder, err := demuxer.NewDecoder(demuxer.video, threads)
	if err != nil {
		demuxer.Close()
		return nil, err
	}
	return &libavRoute{demuxer: demuxer, decoder: decoder, health: health{decoder: decoder, bare: demuxer.isBare()}}, nil
}

func (r *libavRoute) read(ctx context.Context, into *picture.Frame, pixels bool) (err error) {
	if err := r.prepare(ctx); err != nil {
		return err
	}
	next, time := r.waiting[0], r.clock.next(r.stamps)
	r.waiting, r.stamps = slices.Delete(r.waiting, 0, 1), slices.Delete(r.stamps, 0, 1)
	r.given++
	defer next.Free()
	if into.Reset(0, 0); pixels {
		err = r.renderer.render(next.Frame, into)
	}
	if into.Time = time; next.tainted {
		into.Break = picture.Damaged
	}
	return err
}

// prepare has the next frame waiting, with those whose timestamps the clock needs.
func (r *libavRoute) prepare(ctx context.Context) error {
	if err := r.fill(ctx, 1); err != nil {
		return err
	}
	if len(r.waiting) == 0 {
		return r.ending()
	}
	if err := r.fill(ctx, clockLookahead(r.waiting[0].Width, r.waiting[0].Height)); err != nil {
		return err
	}
	if r.clock != nil {
		return nil
	}
	if r.isStill() && len(r.waiting) == 1 && r.skipped == nil {
		return errStill
	}
	r.clock = r.newClock()
	stamps, ahead := slices.Concat(r.skipped, r.stamps), clockLookahead(r.waiting[0].Width, r.waiting[0].Height)
	for ; r.given < len(r.skipped); r.given++ {
		r.passed = append(r.passed, r.clock.next(stamps[r.given:min(r.given+ahead, len(stamps))]))
	}
	r.skipped = nil
	return nil
}

// newClock needs a decoded frame.
func (r *libavRoute) newClock() *clock {
	c := newClock(r.video.TimeBase, r.rate(), r.Discontinuous())
	// An MP4's rate is only its frames over its duration.
	c.rounding.nominal = r.rate() > 0 && r.Format != "mov"
	return c
}

// rate is the number of frames a second that the clip states, or 0. Where there is no
// container to state one, FFmpeg makes it up.
func (r *libavRoute) rate() float64 {
	switch {
	case r.isStill() || r.isBare() && r.video.Codec == "mjpeg":
		return 0
	case r.isBare():
		return r.decoder.Rate()
	}
	return cmp.Or(r.video.Rate, r.decoder.Rate())
}

func (r *libavRoute) assumedRate() float64 {
	if r.rate() > 0 || r.clock.stamped && !r.isBare() {
		return 0
	}
	return defaultRate
}

// fill decodes until n pictures are waiting or the stream has ended.
func (r *libavRoute) fill(ctx context.Context, n int) error {
	for len(r.waiting) < n && !r.drained {
		switch p, err := r.decoder.ReceiveFrame(); {
		case err == nil:
			r.accept(p)
		case errors.Is(err, io.EOF):
			r.drained = true
			r.health.finish()
		case errors.Is(err, libav.ErrAgain):
			if err := cmp.Or(ctx.Err(), r.feed()); err != nil {
				return err
			}
		default:
			r.health.fail()
		}
	}
	return nil
}

func (r *libavRoute) feed() (err error) {
	var p packet
	if len(r.held) > 0 {
		p, r.held = r.held[0], r.held[1:]
		defer p.Free()
	} else if p, err = r.next(); errors.Is(err, io.EOF) {
		r.drain()
		return nil
	} else if err != nil {
		return err
	}
	// In an open group of pictures, some that follow a key frame are shown before it.
	leading := r.skipped != nil && p.HasPTS && p.Timestamp < r.entry
	if leading && !p.Discard {
		r.skipped = insertSorted(r.skipped, p.Timestamp)
	}
	r.health.send(p, leading)
	if r.onPacket != nil && r.onPacket(p) {
		r.drain()
	}
	return nil
}

func (r *libavRoute) drain() {
	r.health.draining = true
	r.decoder.Drain()
}

func (r *libavRoute) accept(p libav.Frame) {
	if r.skipped != nil && len(r.waiting) == 0 && p.Timestamp < r.entry {
		p.Free()
		return
	}
	if r.Format == "mpegvideo" && p.Packet == 0 {
		p.Timestamp = libav.NoTimestamp // FFmpeg's guess is a frame too early for the DTS that follow
	}
	// A matrix in the bitstream comes once, and lasts.
	r.matrix = cmp.Or(p.Matrix, r.matrix)
	p.Matrix = r.matrix
	r.waiting, r.stamps = append(r.waiting, decoded{p, r.health.isTainted(p)}), append(r.stamps, p.Timestamp)
}

func (r *libavRoute) ending() error {
	if r.health.damaged {
		r.markDamaged("some pictures are corrupt")
	}
	switch none := r.given+len(r.skipped) == 0; {
	case r.health.tooLarge:
		return fmt.Errorf("a picture in it has more than %d megapixels", picture.MaxPixels/1_000_000)
	case none && (!r.Certain || r.isStill()):
		return errors.New("not a video: no picture in it can be decoded")
	case none:
		return fmt.Errorf("no frame can be decoded: %s", cmp.Or(r.damage, "the video stream is empty"))
	case r.damage != "":
		return fmt.Errorf("%w: %s", picture.ErrDamaged, r.damage)
	}
	return io.EOF
}

func (r *libavRoute) dropWaiting() {
	for _, p := range r.waiting {
		p.Free()
	}
	r.waiting, r.stamps = nil, nil
}

// stopDecoding leaves only the demuxer open.
func (r *libavRoute) stopDecoding() {
	r.dropWaiting()
	r.dropHeld(len(r.held))
	r.decoder.Close()
	r.renderer.Close()
}

func (r *libavRoute) close() {
	r.stopDecoding()
	r.Close()
}
