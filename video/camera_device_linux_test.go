package video

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
	"github.com/kinesix/kinesix/picture"
)

// The test runs itself again, with a stand-in for the kernel's driver under the real OpenCV.
func TestAUSBCameraGivesTheModeAskedForOrIsRefused(t *testing.T) {
	if !strings.HasSuffix(os.Getenv("LD_PRELOAD"), "webcam.so") {
		driver := filepath.Join(t.TempDir(), "webcam.so")
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
		again.Env = append(os.Environ(), "LD_PRELOAD="+driver)
		for _, command := range []*exec.Cmd{exec.CommandContext(t.Context(), "cc", "-shared", "-fPIC", "-o", driver, "testdata/webcam.c", "-ldl"), again} {
			if output, err := command.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
		}
		return
	}
	device := cliptest.Write(t, filepath.Join(t.TempDir(), "video0"), make([]byte, 2*1280*720))
	if _, err := OpenCamera(device + "-unplugged"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing device gave %v", err)
	}
	for mode, want := range map[DeviceMode]string{
		{}:                          "got 640x480",
		{1280, 720, 15, "YUYV"}:     "got 1280x720",
		{FPS: 29.97}:                "got 640x480",
		{Width: 1920, Height: 1080}: "offers 1280x720 at 30 frames a second in YUYV",
		{FPS: 60, Format: "MJPG"}:   "offers 640x480 at 30 frames a second in MJPG",
		{Format: "H264"}:            "offers 640x480 at 30 frames a second in YUYV",
	} {
		var frame picture.Frame
		c, err := CameraOptions{Device: mode}.Open(device)
		if err == nil {
			err = cmp.Or(c.Read(&frame), c.Close())
		}
		if got := fmt.Sprintf("got %dx%d, %v", frame.Width, frame.Height, err); !strings.Contains(got, want) {
			t.Errorf("%+v: %s; want %s", mode, got, want)
		}
	}
}
