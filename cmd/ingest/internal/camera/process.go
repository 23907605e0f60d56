package camera

import (
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

// inherited are the only variables that a child gets. Any other may hold a password.
var inherited = []string{"PATH", "HOME", "TZ", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "GOCOVERDIR"}

// process is a running child.
type process struct {
	command *exec.Cmd
	orders  io.Writer
	// events closes when the child's output does.
	events chan event
}

func startProcess(name string, setup []byte) (*process, error) {
	program, err := ownProgram()
	if err != nil {
		return nil, err
	}
	command := exec.Command(program)
	command.Args = []string{os.Args[0], Subcommand, "--source=" + name} // for ps
	command.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains(inherited, name)
	}), "OPENBLAS_NUM_THREADS=1") // OpenCV links OpenBLAS, whose idle threads spin
	// A terminal's Ctrl-C or hang-up is for the supervisor alone.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	orders, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("starting its process: %w", err)
	}
	p := &process{command: command, orders: orders, events: make(chan event)}
	go p.listen(output, setup)
	return p, nil
}

// ownProgram prefers the running program to what an upgrade has put in its place.
func ownProgram() (string, error) {
	const running = "/proc/self/exe"
	if _, err := os.Stat(running); err == nil {
		return running, nil
	}
	return os.Executable()
}

// listen also sends the setup and the first order, which may not fit in the pipe.
func (p *process) listen(output io.Reader, setup []byte) {
	defer close(p.events)
	if _, err := p.orders.Write(slices.Concat(setup, []byte{'\n', byte(orderConnect)})); err != nil {
		return
	}
	for decoder := gob.NewDecoder(output); ; {
		var e event
		if decoder.Decode(&e) != nil {
			return
		}
		p.events <- e
	}
}

// send ignores failure, which shows as the end of the events.
func (p *process) send(o order) { _, _ = p.orders.Write([]byte{byte(o)}) }

// stop kills the child. The channel gives how it ended; a child stuck in a device
// driver may take any time to do so.
func (p *process) stop() <-chan string {
	_ = p.command.Process.Kill() // it may have ended already
	ended := make(chan string, 1)
	go func() {
		for range p.events { // until the pipe closes, as Wait requires
			continue
		}
		_ = p.command.Wait() // the state says as much
		ended <- p.command.ProcessState.String()
	}()
	return ended
}
