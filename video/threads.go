package video

import (
	"runtime"
	"sync/atomic"
)

const (
	// mostThreads is where more of a codec's threads stop paying.
	mostThreads = 16
	// A clip of more frames may well outlast those that it began beside.
	longClip = 3000
)

// openFiles counts the clips that share the cores.
var openFiles atomic.Int64

// codecThreads is the share of the cores for a clip that claims so many frames, or 0.
// Frames wait on one another, so a clip that runs alone needs more threads than
// cores to keep them busy. One thread is the cheapest when other clips do that.
func codecThreads(frames int) int {
	cores := runtime.GOMAXPROCS(0)
	if cores == 1 {
		return 1
	}
	threads := min((cores+1)/int(max(openFiles.Load(), 1)), mostThreads)
	if frames == 0 || frames > longClip {
		return max(threads, 2)
	}
	return max(threads, 1)
}
