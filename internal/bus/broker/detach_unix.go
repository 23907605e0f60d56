//go:build unix

package broker

import "syscall"

// detached keeps the terminal's Ctrl-C and hang-up from reaching the broker.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
