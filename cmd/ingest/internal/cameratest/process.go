package cameratest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
)

// Children returns the ids of a process's children, by the camera that each runs.
func Children(parent int) map[string]int {
	children := map[string]int{}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent)) // the pattern is well formed
	for _, list := range lists {
		text, _ := os.ReadFile(list) // a thread may have ended
		for field := range strings.FieldsSeq(string(text)) {
			pid, _ := strconv.Atoi(field)
			if args := strings.Split(ProcFile(pid, "cmdline"), "\x00"); len(args) > 2 && args[1] == camera.Subcommand {
				children[strings.TrimPrefix(args[2], "--source=")] = pid
			}
		}
	}
	return children
}

// ProcFile returns one of a process's files under /proc, or nothing if it has ended.
func ProcFile(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}
