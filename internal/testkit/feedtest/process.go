package feedtest

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

// Deadline is how long a test waits for what should take moments.
const Deadline = 90 * time.Second

// Eventually waits until the condition holds.
func Eventually(tb testing.TB, what string, condition func() bool) {
	tb.Helper()
	for start := time.Now(); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > Deadline {
			tb.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Process is a program running beside a test, and killed with it.
type Process struct {
	Stdout, Stderr Output

	tb     testing.TB
	cmd    *exec.Cmd
	exited chan struct{}
}

// Output is text that can be read while it is being written.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Start starts cmd. If the test fails, it shows what the program logged.
func Start(tb testing.TB, cmd *exec.Cmd) *Process {
	tb.Helper()
	p := &Process{tb: tb, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.Stdout, &p.Stderr
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // Wait reports the status.
		close(p.exited)
	}()
	tb.Cleanup(func() {
		p.Kill()
		if log := p.Stderr.String(); tb.Failed() {
			tb.Logf("%s:\n%s", cmd, log[max(0, len(log)-2000):])
		}
	})
	return p
}

// WaitForLog waits until the program has written text to standard error.
func (p *Process) WaitForLog(text string) {
	p.tb.Helper()
	Eventually(p.tb, "the log says "+text, func() bool {
		exited := p.hasExited()
		found := strings.Contains(p.Stderr.String(), text)
		if exited && !found {
			p.tb.Fatalf("%s exited without saying %q", p.cmd, text)
		}
		return found
	})
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// Wait returns the exit status.
func (p *Process) Wait() int {
	p.tb.Helper()
	Eventually(p.tb, p.cmd.String()+" exits", p.hasExited)
	return p.cmd.ProcessState.ExitCode()
}

// Interrupt presses Ctrl-C, and returns the exit status.
func (p *Process) Interrupt() int {
	p.tb.Helper()
	if err := p.cmd.Process.Signal(os.Interrupt); err != nil {
		p.tb.Fatal(err)
	}
	return p.Wait()
}

// Kill sends SIGKILL, unless the program has exited.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}
