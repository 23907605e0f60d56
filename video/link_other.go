//go:build !linux

package video

// link sees nothing outside Linux, so a reader never knows that it is behind.
type link struct{}

func findLink(int) link { return link{} }

func (link) caughtUp() bool { return true }
