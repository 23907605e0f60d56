//go:build !linux

package video

import "time"

// link sees nothing outside Linux, so a reader never knows that it is behind.
type link struct{}

func findLink(int) link { return link{} }

func (link) silence() (time.Duration, bool) { return 0, false }

func (link) caughtUp() bool { return true }
