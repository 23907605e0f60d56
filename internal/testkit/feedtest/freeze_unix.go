//go:build unix

package feedtest

import "syscall"

// Freeze stops the server with SIGSTOP, until thaw is called.
func (s *Server) Freeze() (thaw func()) {
	send := func(signal syscall.Signal) {
		if err := s.process.cmd.Process.Signal(signal); err != nil {
			s.tb.Error(err)
		}
	}
	send(syscall.SIGSTOP)
	return func() { send(syscall.SIGCONT) }
}
