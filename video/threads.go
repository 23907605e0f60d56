package video

import (
	"runtime"
	"sync/atomic"
)

// mostThreads is where more of a codec's threads stop paying.
const mostThreads = 16

// openFiles counts the clips that share the cores.
var openFiles atomic.Int64

// codecThreads is a clip's share of the cores. Frames wait on one another, so a clip
// that runs alone needs a few more threads than cores to keep them busy.
func codecThreads() int {
	cores := runtime.GOMAXPROCS(0)
	if cores == 1 {
		return 1
	}
	return min(max((cores+2)/int(max(openFiles.Load(), 1)), 2), mostThreads)
}
