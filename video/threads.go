package video

import (
	"runtime"
	"sync/atomic"

	"github.com/kinesix/kinesix/video/internal/libav"
)

const (
	// mostThreads is where more of a codec's threads stop paying.
	mostThreads = 16
	// A clip of more frames may well outlast those that it began beside.
	longClip = 3000
	// A picture of fewer pixels decodes in less time than threads take to hand it on.
	smallPicture = 100_000
)

// openFiles counts the clips that share the cores.
var openFiles atomic.Int64

// codecThreads is a stream's share of the cores. Frames wait on one another, so a clip
// that runs alone needs more threads than cores to keep them busy. One thread is the
// cheapest when other clips do that.
func codecThreads(s *libav.Stream) int {
	cores, pixels := runtime.GOMAXPROCS(0), s.Width*s.Height
	if cores == 1 || pixels > 0 && pixels < smallPicture {
		return 1
	}
	threads := min((cores+1)/int(max(openFiles.Load(), 1)), mostThreads)
	if s.Frames == 0 || s.Frames > longClip {
		return max(threads, 2)
	}
	return max(threads, 1)
}
