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

// launch starts a detached broker. The channel tells how it exited.
func launch(home Home) (<-chan error, error) {
	program, err := brokerProgram()
	if err != nil {
		return nil, err
	}
	log, err := os.Create(home.File("broker.log"))
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, "embedded-broker", string(home))
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = string(home), log, detached()
	exited := make(chan error, 1)
	go func() {
		err := cmd.Run()
		if err != nil {
			said, _ := os.ReadFile(log.Name())
			err = fmt.Errorf("%s (%w)", strings.ReplaceAll(strings.TrimSpace(string(said)), "\n", "; "), err)
		}
		log.Close()
		exited <- err
	}()
	return exited, nil
}

// brokerProgram finds a program of ours, and not another that is called reduce. The
// reduce beside this one is best, since ingest takes a tenth of a second to load OpenCV.
func brokerProgram() (string, error) {
	self, _ := os.Executable() // Without it, the PATH remains.
	for _, name := range []string{filepath.Join(filepath.Dir(self), "reduce"), self, "reduce"} {
		program, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		const ours = "github.com/kinesix/kinesix/cmd/"
		if info, err := buildinfo.ReadFile(program); err == nil && (info.Path == ours+"reduce" || info.Path == ours+"ingest") {
			return program, nil
		}
	}
	return "", errors.New("it is not running: start `reduce broker`, put reduce on the PATH, or set NATS_URL")
}
