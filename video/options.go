package video

import (
	"runtime"

	"github.com/kinesix/kinesix/video/internal/libav"
)

// Option changes how a clip is read.
type Option func(*settings)

type settings struct {
	threads       int
	onAssumedRate func(float64)
}

// WithThreads sets the decoder's threads, in place of ThreadsFor(1). Small pictures still
// get only one. A long clip gets at least two, as it may outlast those beside it.
func WithThreads(threads int) Option { return func(s *settings) { s.threads = threads } }

// OnAssumedRate has the first Read call notify if the clip says nothing of time, with the
// number of frames a second that is assumed.
func OnAssumedRate(notify func(framesPerSecond float64)) Option {
	return func(s *settings) { s.onAssumedRate = notify }
}

// ThreadsFor shares the cores among so many clips at once. Frames wait on one another,
// so a clip that runs alone needs more threads than cores to keep them busy.
func ThreadsFor(clips int) int {
	const most = 16 // more do not pay
	return min(max((runtime.GOMAXPROCS(0)+2)/max(clips, 1), 1), most)
}

func newSettings(options []Option) settings {
	s := settings{threads: ThreadsFor(1)}
	for _, option := range options {
		option(&s)
	}
	return s
}

func (s settings) threadsOf(stream *libav.Stream) int {
	const (
		longClip     = 3000        // frames
		smallPicture = 100_000     // pixels, which decode in less time than threads take to pass them on
		hugePicture  = 8192 * 4352 // above 8K, each thread holds hundreds of megabytes
	)
	switch pixels := stream.Width * stream.Height; {
	case runtime.GOMAXPROCS(0) == 1 || pixels > 0 && pixels < smallPicture:
		return 1
	case pixels > hugePicture:
		return min(s.threads, 2)
	case stream.Frames == 0 || stream.Frames > longClip:
		return max(s.threads, 2)
	}
	return max(s.threads, 1)
}
