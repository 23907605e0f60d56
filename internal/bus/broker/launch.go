package broker

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// SelfServing says that this program turns into the broker when HomeVariable is set.
var SelfServing bool

// launch starts a detached broker. The channel tells how it exited.
func launch(home Home) (<-chan error, error) {
	log, err := os.Create(home.File("broker.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()

	err = errors.New("it is not running: start `reduce broker`, put reduce on the PATH, or set NATS_URL")
	for _, program := range brokerPrograms() {
		cmd := exec.Command(program)
		cmd.Dir, cmd.Stderr, cmd.SysProcAttr = string(home), log, detached()
		cmd.Env = append(os.Environ(), HomeVariable+"="+string(home))
		if err = cmd.Start(); err == nil {
			exited := make(chan error, 1)
			go func() { exited <- wait(cmd, log.Name()) }()
			return exited, nil
		}
	}
	return nil, err
}

func wait(cmd *exec.Cmd, log string) error {
	err := cmd.Wait()
	if err == nil {
		return nil
	}
	said, _ := os.ReadFile(log)
	return fmt.Errorf("%s (%w)", strings.ReplaceAll(strings.TrimSpace(string(said)), "\n", "; "), err)
}

// brokerPrograms lists those that can be the broker, the best first. That is the
// reduce beside this program, since ingest takes a tenth of a second to load OpenCV.
func brokerPrograms() []string {
	self, err := os.Executable()
	if err != nil {
		return ourReduce("reduce")
	}
	programs := ourReduce(filepath.Join(filepath.Dir(self), "reduce"))
	if SelfServing {
		return append(programs, self)
	}
	return append(programs, ourReduce("reduce")...)
}

// ourReduce finds a program, unless it is one of the others that go by that name.
func ourReduce(name string) []string {
	program, err := exec.LookPath(name)
	if err != nil {
		return nil
	}
	if info, err := buildinfo.ReadFile(program); err != nil || info.Path != "github.com/kinesix/kinesix/cmd/reduce" {
		return nil
	}
	return []string{program}
}
