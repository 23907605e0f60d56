package video

import (
	"time"

	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/libav"
)

// reordering is more frames than a decoder gives between meeting a loss and reaching its place.
const reordering = 8

// lossWatch marks a camera's frames from a loss until the key frame that mends it.
//
// A relay that drops a frame leaves no hole among the packets, but H.264's frame numbers skip.
// They do so in some healthy streams too, so the timestamps must skip as well. With B-frames
// that shows only a few frames later, and those between are in doubt.
type lossWatch struct {
	since       time.Time // zero if a key frame has come since the last loss
	doubt       int       // frames for which the timestamps may yet skip
	skipsAnyway bool      // the numbers have skipped with nothing lost
}

func (w *lossWatch) mark(frame *picture.Frame, events libav.Events, timeSkipped bool) {
	if w.doubt == 0 && events.Has(libav.FrameGap) && !events.Has(libav.KeyFrame) {
		w.doubt = reordering
	}
	lost := events.Has(libav.Loss) || events.Has(libav.Skipped) || w.doubt > 0 && timeSkipped
	switch {
	case lost:
		if w.doubt = 0; w.since.IsZero() {
			w.since = frame.Wall
		}
	case w.doubt > 0:
		frame.Discard = !w.skipsAnyway
		w.doubt--
		w.skipsAnyway = w.skipsAnyway || w.doubt == 0
	}
	if w.since.IsZero() {
		return
	}
	frame.Break = picture.Damaged
	if !lost && events.Has(libav.KeyFrame) || !libav.SeesKeyFrames() {
		w.since = time.Time{}
	}
}
