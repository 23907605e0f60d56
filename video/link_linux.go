package video

import (
	"time"

	"golang.org/x/sys/unix"
)

// link is the TCP connection that FFmpeg reads a camera from. Nothing else can tell
// a reader that has fallen behind from a camera whose clock is slow.
type link struct {
	socket   int // 0 if there is none, as for a device
	consumed uint64
	perFrame float64 // the usual number of bytes
}

// findLink takes the process's busiest connection or, given the port of a tunnel, the one to it.
func findLink(tunnelPort int) (l link) {
	const descriptors = 64 // far more than a camera's process has
	for fd := unix.Stderr + 1; fd < descriptors; fd++ {
		peer, _ := unix.Getpeername(fd) // nil for what is no socket
		if to, ok := peer.(*unix.SockaddrInet4); tunnelPort != 0 && (!ok || to.Port != tunnelPort) {
			continue
		}
		if info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO); err == nil && info.Bytes_received > l.consumed {
			l = link{socket: fd, consumed: info.Bytes_received}
		}
	}
	return l
}

// silence is how long ago data last came. Any goroutine may ask.
func (l *link) silence() (time.Duration, bool) {
	info, err := unix.GetsockoptTCPInfo(l.socket, unix.IPPROTO_TCP, unix.TCP_INFO)
	if l.socket == 0 || err != nil {
		return 0, false
	}
	return time.Duration(info.Last_data_recv) * time.Millisecond, true
}

// caughtUp, called after each frame, reports whether little more than one is waiting.
func (l *link) caughtUp() bool {
	if l.socket == 0 {
		return true
	}
	unread, err := unix.IoctlGetInt(l.socket, unix.SIOCINQ)
	info, infoErr := unix.GetsockoptTCPInfo(l.socket, unix.IPPROTO_TCP, unix.TCP_INFO)
	if err != nil || infoErr != nil {
		return true
	}
	consumed := max(l.consumed, info.Bytes_received-uint64(unread))
	l.perFrame += (float64(consumed-l.consumed) - l.perFrame) / smoothing
	l.consumed = consumed
	return float64(unread) <= 1.5*l.perFrame
}
