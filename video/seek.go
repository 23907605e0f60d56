package video

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/kinesix/kinesix/picture"
)

const (
	// seekMargin is how many more frames a seek leaves than it was asked to. So even after
	// a long pause, the first frame that is wanted has some before it.
	seekMargin = 7
	// mostHeld bounds the bytes of packets that are kept while looking for a key frame.
	mostHeld = 128 << 20
)

// Each packet of these codecs, and of those in sequenceHeaders, is one frame.
var countableCodecs = []string{"vp9", "av1", "mjpeg", "dnxhd"}

// seek passes over the frames that are unwanted, and returns their times.
func (r *libavRoute) seek(ctx context.Context, unwanted func(frame int, time float64) bool) ([]float64, error) {
	if err := r.skipPackets(ctx, unwanted); err != nil {
		return nil, err
	}
	for frame := new(picture.Frame); ; {
		if err := r.prepare(ctx); err != nil {
			return r.passed, err
		}
		if r.drained || !unwanted(r.given+seekMargin, r.clock.latest(r.stamps)) {
			return r.passed, nil
		}
		if err := r.read(ctx, frame, false); err != nil {
			return r.passed, err
		}
		r.passed = append(r.passed, frame.Time)
	}
}

// skipPackets goes to the last key frame that is unwanted. FFmpeg's own seeking cannot
// say how many frames it has passed, so this reads every packet, which costs about a
// hundredth of decoding it. It stops wherever packets may not be frames, one for one.
func (r *libavRoute) skipPackets(ctx context.Context, unwanted func(frame int, time float64) bool) error {
	codec := r.video.Codec
	fieldPackets := r.video.Interlaced && nalKinds[codec] != nil && r.Format != "mov"
	if sequenceHeaders[codec] == nil && !slices.Contains(countableCodecs, codec) || fieldPackets {
		return nil
	}
	var plan schedule
	var order keyOrder
	var first *packet
	for size := 0; size < mostHeld && ctx.Err() == nil; {
		p, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		p.Packet, size = p.Clone(), size+len(p.Data)
		r.held = append(r.held, p)
		if plan.add(codec, p); plan.doubt || r.damage != "" || !isShown(codec, p.Data) || !order.follows(p, r.video.TimeBase) {
			break
		}
		if n := len(plan.due); n > 0 && !unwanted(n, float64(plan.due[n-1]-plan.due[0])*r.video.TimeBase) {
			break
		}
		if key := len(r.held) - 1 - seekMargin; key > 0 && !r.held[key].Discard && isEntryPoint(codec, r.held[key]) {
			if first == nil {
				first = &packet{Packet: r.held[0].Clone()}
				defer first.Free()
			}
			r.dropHeld(key)
			size, r.entry = 0, r.held[0].Timestamp
		}
	}
	if first == nil {
		return nil
	}
	if err := r.prime(ctx, *first); err != nil {
		return err
	}
	// Of the frames before the entry, those whose packets are still held are counted as they are sent.
	before, _ := slices.BinarySearch(plan.due, r.entry)
	r.skipped = slices.Clone(plan.due[:before])
	for _, p := range r.held {
		if i, found := slices.BinarySearch(r.skipped, p.Timestamp); found && !p.Discard {
			r.skipped = slices.Delete(r.skipped, i, i+1)
		}
	}
	return nil
}

// prime decodes the stream's first packet, which may be the only one to state its
// parameters and its orientation.
func (r *libavRoute) prime(ctx context.Context, first packet) error {
	r.health.send(first, false)
	r.drain()
	err := r.fill(ctx, 2)
	r.dropWaiting()
	r.decoder.Flush()
	r.drained, r.health.draining = false, false
	return err
}

func (r *libavRoute) dropHeld(count int) {
	for _, p := range r.held[:count] {
		p.Free()
	}
	r.held = r.held[count:]
}

// keyOrder checks that sorting a stream's timestamps puts its frames in order.
type keyOrder struct {
	started           bool
	floor, key, later int64 // of the last key frame but one, of the last, and the highest
}

func (o *keyOrder) follows(p packet, timeBase float64) bool {
	at := p.Timestamp
	if !o.started {
		*o = keyOrder{true, at, at, at}
		return p.HasPTS && p.Key
	}
	ok := p.HasPTS && at > o.floor && float64(at-o.later)*timeBase < longStep && (!p.Key || at > o.later)
	if o.later = max(o.later, at); p.Key {
		o.floor, o.key = o.key, at
	}
	return ok
}
