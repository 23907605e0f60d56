package video

import "github.com/kinesix/kinesix/video/internal/libav"

// health follows damage through a decoder. An error spreads from its packet to every
// picture decoded later, up to a key frame. Going by the packets' numbers, and not by
// when errors are logged, gives the same answer on any number of threads.
type health struct {
	decoder *libav.Decoder
	bare    bool // there is no container to show a loss

	unchecked []sentPacket // the latest that were sent, whose events may still be coming
	sent      int
	draining  bool
	frames    int

	tainted bool
	heals   int // the first packet whose key frame would be sound

	damaged, tooLarge bool // at any time
}

type sentPacket struct {
	afterLoss, corrupt bool
	// leading is set for a picture that needs others which a seek has skipped.
	leading bool
}

func (h *health) send(p packet, leading bool) {
	h.unchecked = append(h.unchecked, sentPacket{p.afterLoss, p.Corrupt, leading})
	if h.sent++; !h.decoder.SendPacket(p.Packet) {
		h.fail()
	}
}

// fail takes note of an error that the decoder has returned in place of a frame.
func (h *health) fail() {
	bad := h.sent - 1
	if !h.draining {
		bad -= h.decoder.Delay()
	}
	if i := bad - h.firstUnchecked(); i < 0 || i >= len(h.unchecked) || !h.unchecked[i].leading {
		h.taint(bad + 1)
	}
}

func (h *health) firstUnchecked() int { return h.sent - len(h.unchecked) }

func (h *health) taint(heals int) { h.damaged, h.tainted, h.heals = true, true, max(h.heals, heals) }

// isTainted must see each frame that the decoder gives, in turn.
func (h *health) isTainted(frame libav.Frame) bool {
	if h.check(frame.Packet); frame.Concealed && !h.tainted {
		h.taint(frame.Packet + 1)
	}
	tainted := h.tainted
	if h.frames++; frame.Key && !frame.Concealed && frame.Packet >= h.heals {
		h.tainted = false
	}
	return tainted
}

// finish checks the packets that gave no frame.
func (h *health) finish() { h.check(h.sent - 1) }

func (h *health) check(last int) {
	for n := h.firstUnchecked(); n <= last; n++ {
		p, events := h.unchecked[0], h.decoder.EventsOf(n)
		h.unchecked = h.unchecked[1:]
		h.tooLarge = h.tooLarge || events.Has(libav.TooLarge)
		// Frame numbers skip in some healthy streams, so they count only for want of better.
		gap := events.Has(libav.FrameGap) && h.bare && h.frames > 0
		switch {
		case !p.leading && (events.Has(libav.Loss) || gap || p.afterLoss && p.corrupt):
			h.taint(n + 1)
		case p.afterLoss:
			h.taint(n)
		}
	}
}
